// Through renames, deletes, undos and partial reverts, reverting all takes out the agent's lines and no others.
import assert from 'node:assert/strict'
import { chmodSync, readdirSync, rmSync } from 'node:fs'
import { test } from 'node:test'
import { revertChoices, undoRevert } from '../../src/tools/review/review.ts'
import { seeded, seeds } from '../support/random.js'
import { reviewed } from './support.js'

const NAMES = ['a', 'b', 'c', 'd']

for (const seed of seeds(24))
  test(`reverting all leaves only what people wrote (seed ${seed})`, async (context) => {
    const { below, chance, pick } = seeded(seed)
    const hasPerson = seed % 2 === 0
    let serial = 0
    const some = (label, count) =>
      Array.from({ length: count }, () =>
        !hasPerson && chance(0.3) ? '}' : `${label} ${serial++}`,
      )
    const textOf = (lines, ending = '\n') =>
      lines.join(ending) + (lines.length > 0 && (hasPerson || chance(0.8)) ? ending : '')
    const project = await reviewed(context, {
      a: textOf(some('first', 6)),
      b: textOf(some('first', 6)),
    })
    const original = project.tree()
    const present = () => readdirSync(project.root)
    const linesOf = (name) => project.text(name).match(/.+/g) ?? []
    const endingOf = (name) => (project.text(name).includes('\r') ? '\r\n' : '\n')
    const peoples = present().flatMap(linesOf)
    const splice = (name, removed, added) => {
      const lines = linesOf(name)
      return textOf(lines.toSpliced(below(lines.length + 1), removed, ...added), endingOf(name))
    }
    const command = (work) => project.session().observe({ command: 'work' }, work)
    const log = []
    let turn = 0
    const STEPS = {
      async write(name) {
        await project.ok('read', { file_path: name })
        await project.call('write', {
          file_path: name,
          content: splice(name, below(3), some('agent', below(3))),
        })
      },
      edit: (name) =>
        command(() => project.put(name, splice(name, below(3), some('agent', below(3))))),
      create: (_, free) => free && command(() => project.put(free, textOf(some('agent', 3)))),
      rename: (name, free) => free && project.call('edit', { edits: [{ rename: name, to: free }] }),
      remove: (name) => present().length > 1 && command(() => rmSync(project.path(name))),
      chmod: (name) => command(() => chmodSync(project.path(name), pick([0o644, 0o755]))),
      undoTurn: () => project.session().undoTurn(1 + below(turn)),
      redoTurn: () => project.session().redoTurn(),
      async revert() {
        const file = pick(await project.list({ byTurn: chance(0.5) }))
        if (!file) return
        const hunks =
          file.isWhole || file.hunks.length === 0 || chance(0.3)
            ? undefined
            : [below(file.hunks.length)]
        const result = await project.run(revertChoices, { choices: [{ ...file, hunks }] })
        assert.ok(
          result.ok || ['UNDO_CONFLICT', 'ALREADY_EXISTS'].includes(result.error.code),
          result.error?.stack,
        )
        log.push(`  ${file.path} turn ${file.turn} hunk ${hunks} ${result.ok}`)
        if (result.ok && chance(0.3)) assert.ok((await project.run(undoRevert, result.value.id)).ok)
      },
      person(name) {
        if (!hasPerson) return
        peoples.push(`mine ${serial++}`)
        project.put(name, splice(name, 0, [peoples.at(-1)]))
      },
      personConverts(name) {
        const ending = endingOf(name) === '\n' ? '\r\n' : '\n'
        if (hasPerson) project.put(name, textOf(linesOf(name), ending))
      },
    }
    for (let step = 0; step < 16 && present().length > 0; step++) {
      if (step === 0 || chance(0.5)) project.turn(++turn, 'Work')
      const kind = pick([...Object.keys(STEPS), 'write', 'edit', 'revert'])
      await STEPS[kind](pick(present()), pick(NAMES.filter((name) => !present().includes(name))))
      log.push(`${turn} ${kind} ${JSON.stringify(project.tree())}`)
    }
    const files = await project.list()
    const { error, value } =
      files.length > 0
        ? await project.run(revertChoices, {
            choices: files.map(({ path, version }) => ({ path, version })),
          })
        : {}
    // A person has written in a new file that has another one's old name, so both want that path.
    if (hasPerson && error?.code === 'ALREADY_EXISTS')
      return context.skip('two files want one path')
    // Turns that are undone out of order write over each other's last line, if that has no newline.
    const hasUndo = log.some((line) => line.includes('undoTurn'))
    if (hasUndo && (error?.code === 'UNDO_CONFLICT' || value?.blocked.length > 0))
      return context.skip('blocked')
    // Such a line also keeps its newline if it is reverted while a later turn's lines follow it.
    const isOutOfOrder = hasUndo || log.some((line) => / turn \d/.test(line))
    const comparable = (tree) =>
      Object.entries(tree).map(([path, text]) => [path, isOutOfOrder ? text.trimEnd() : text])
    const story = [
      JSON.stringify(original),
      ...log,
      error?.message,
      JSON.stringify(project.tree()),
    ].join('\n')
    if (hasPerson)
      assert.deepEqual(present().flatMap(linesOf).toSorted(), peoples.toSorted(), story)
    else assert.deepEqual(comparable(project.tree()), comparable(original), story)
  })
