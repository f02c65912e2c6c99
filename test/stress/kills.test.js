// Real processes killed at random moments. `PROPERTY_SCALE=50` makes it 1,000 kills.
import assert from 'node:assert/strict'
import { fork } from 'node:child_process'
import { once } from 'node:events'
import { readdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { setTimeout } from 'node:timers/promises'
import { seeded, seeds } from '../support/random.js'
import { scratch } from '../support/scratch.js'

const NAMES = Array.from({ length: 30 }, (_, index) => `old/${index % 3}/file${index}`)
const PATCH_PARTS = [
  (name) =>
    `diff --git a/${name} b/${name}\n--- a/${name}\n+++ b/${name}\n@@ -1 +1 @@\n-${name}\n+changed\n`,
  (name) => `diff --git a/${name} b/moved/${name}\nrename from ${name}\nrename to moved/${name}\n`,
  (name) =>
    `diff --git a/${name} b/${name}\ndeleted file mode 100644\n--- a/${name}\n+++ /dev/null\n@@ -1 +0,0 @@\n-${name}\n`,
]
const CALLS = {
  edit: { edits: NAMES.map((file_path) => ({ file_path, after: '$', text: 'new' })) },
  patch_apply: { patch: NAMES.map((name, index) => PATCH_PARTS[index % 3](name)).join('') },
}

async function stopInMidWrite(writer, project) {
  for (;;) {
    writer.kill('SIGSTOP')
    await setTimeout(5)
    if (readdirSync(project.root, { recursive: true }).some((name) => name.includes('.linework-')))
      return
    writer.kill('SIGCONT')
    await setTimeout(2)
  }
}

for (const [tool, callArguments] of Object.entries(CALLS)) {
  test(
    `killed in ${tool}, its undo or their recovery, the tree ends wholly before or wholly after, with no stray file`,
    { timeout: 3_000_000 },
    async (context) => {
      const project = await scratch(context, {
        ...Object.fromEntries(NAMES.map((name) => [name, `${name}\n`])),
        other: '',
      })
      const callFile = join(project.base, 'call.json')
      writeFileSync(callFile, JSON.stringify({ tool, callArguments }))
      const before = JSON.stringify(project.tree())
      await project.ok(tool, callArguments)
      const after = JSON.stringify(project.tree())

      let interrupted = 0
      for (const seed of seeds(10)) {
        const random = seeded(seed)
        const writer = fork(
          join(import.meta.dirname, '..', 'support', 'busy-writer.js'),
          [project.root, project.stateDir, callFile],
          { execArgv: [] },
        )
        const exited = once(writer, 'exit')
        // It reports when it starts, and again once it has made the call and taken it back.
        await once(writer, 'message')
        const isLate = seed % 4 !== 1
        if (isLate) await once(writer, 'message')
        await setTimeout(random.below(random.pick([25, 200])))
        // Every fifth kill waits for a staging file, so that some surely come in mid-write.
        if (seed % 5 === 0) await stopInMidWrite(writer, project)
        writer.kill('SIGKILL')
        assert.equal((await exited)[1], 'SIGKILL')
        if (![before, after].includes(JSON.stringify(project.tree()))) interrupted++
        // Half the time, recovery is left to the next process to be killed.
        if (seed % 2 === 1) continue
        await project.anchors('other')
        assert.ok(
          [before, after].includes(JSON.stringify(project.tree())),
          `seed ${seed}: ${JSON.stringify(project.tree(), null, 1)}`,
        )
      }
      // Each late kill came after a whole round, so a writer that does nothing cannot pass.
      const { id } = (await project.ok('write', { file_path: 'last', content: '' })).value
      assert.ok(id > seeds(10).length, `only ${id} changes were made`)
      assert.ok(interrupted > 0, 'no kill came in mid-write')
      context.diagnostic(`${interrupted} of ${seeds(10).length} kills left something to recover`)
    },
  )
}
