import assert from 'node:assert/strict'
import { join } from 'node:path'
import { test } from 'node:test'
import { applyPatchText, applyUndo, reversePatchText } from '../../src/hosts/library/patch.ts'
import { seeded, seeds } from '../support/random.js'
import { scratch } from '../support/scratch.js'
import { repositoryFor, tryGit } from './git.js'
import { changedTree, randomTree, writeTree } from './trees.js'

const STYLES = [
  [],
  ['-M'],
  ['-M', '-C', '--find-copies-harder'],
  ['-U0'],
  ['-U1', '--no-prefix'],
  ['-U8', '--src-prefix=old/', '--dst-prefix=new/'],
  ['--no-renames', '--patience'],
]

test('git diff of random trees applies to the byte, and every way back restores the old tree', async (context) => {
  const folder = await scratch(context)
  const { root, stateDir } = folder
  const repository = repositoryFor(folder)
  const undoFile = join(folder.base, 'undo.json')
  for (const seed of seeds(40)) {
    const random = seeded(seed)
    const trees = [randomTree(random)]
    const commits = random.pick([1, 1, 3])
    for (let commit = 0; commit < commits; commit++) trees.push(changedTree(random, trees.at(-1)))
    const [before, ...later] = trees.map((tree) => {
      writeTree(root, tree)
      repository.commit()
      return folder.tree()
    })
    const after = later.at(-1)
    const style = ['--binary', ...random.pick(STYLES)]
    const patch =
      commits === 1
        ? repository.run(random.pick(['diff', 'show']), 'HEAD~..HEAD', ...style)
        : repository.run('format-patch', '--stdout', `-${commits}`, ...style)
    const expect = (report, tree, step) => {
      assert.ok(
        report.ok,
        `seed ${seed}, ${step}: ${report.text ?? JSON.stringify(report.conflicts)}\n${patch}`,
      )
      assert.deepEqual(folder.tree(), tree, `seed ${seed}, ${step}`)
      return report
    }
    const apply = async (text, options) => applyPatchText(text, { root, stateDir, ...options })

    writeTree(root, trees[0])
    expect(await apply(patch, { dryRun: true }), before, 'dry run')
    const reversedBefore = (await reversePatchText(patch, { root, stateDir })).bytes
    const { reversePatch } = expect(
      await apply(patch, { undoFile, strictSha: true }),
      after,
      'apply',
    )
    const reversedAfter = (await reversePatchText(patch, { root, stateDir })).bytes
    if (commits === 1) {
      assert.equal((await apply(patch)).ok, false, `seed ${seed}: applied twice\n${patch}`)
      assert.deepEqual(folder.tree(), after)
    }
    expect(await applyUndo(undoFile, { root, stateDir }), before, 'undo file')
    expect(await apply(patch), after, 'apply again')
    expect(await folder.as('cli:.').call('undo_last_edit'), before, 'journal undo')
    expect(await folder.as('cli:.').call('undo_last_edit', { redo: true }), after, 'journal redo')
    expect(await apply(patch, { reverse: true }), before, 'backwards')
    for (const [name, reverse] of Object.entries({ reversePatch, reversedBefore, reversedAfter })) {
      writeTree(root, trees.at(-1))
      const { status, stderr } = tryGit(root, ['apply', '--whitespace=nowarn'], reverse)
      expect({ ok: status === 0, text: `${stderr}\n${reverse}` }, before, `git apply of ${name}`)
    }
    writeTree(root, trees.at(-1))
    expect(await apply(reversePatch), before, 'our own reverse')
  }
})
