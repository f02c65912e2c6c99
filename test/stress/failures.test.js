// A failure injected at each file and store operation of a transaction in turn.
import assert from 'node:assert/strict'
import fs from 'node:fs'
import { syncBuiltinESMExports } from 'node:module'
import { DatabaseSync, StatementSync } from 'node:sqlite'
import { test } from 'node:test'
import { scratch } from '../support/scratch.js'

const FILES = { a: 'a\n', 'old/b': 'b\n', c: 'c\n' }
const patch = `diff --git a/a b/a\n--- a/a\n+++ b/a\n@@ -1 +1 @@\n-a\n+A\ndiff --git a/old/b b/new/b\nrename from old/b\nrename to new/b\n`
const FILE_OPERATIONS = [
  'accessSync',
  'chmodSync',
  'fchmodSync',
  'lstatSync',
  'mkdirSync',
  'openSync',
  'readFileSync',
  'renameSync',
  'rmdirSync',
  'unlinkSync',
  'writeFileSync',
]
const OPERATIONS = [
  ...FILE_OPERATIONS.map((name) => [fs, name]),
  ...['run', 'get', 'all'].map((name) => [StatementSync.prototype, name]),
  [DatabaseSync.prototype, 'exec'],
]

/** Makes the operations numbered `from` up to `to` fail while `work` runs. Returns its result, and whether it got that far. */
async function withFailures(from, to, code, work) {
  const originals = OPERATIONS.map(([owner, name]) => owner[name])
  let count = 0
  for (const [index, [owner, name]] of OPERATIONS.entries()) {
    owner[name] = function (...parameters) {
      // Giving up a transaction needs no disk, so it cannot fail for want of one.
      const fails =
        parameters[0] === 'ROLLBACK' || this?.sourceSQL === 'ROLLBACK'
          ? false
          : ++count >= from && count < to
      if (!fails) return originals[index].apply(this, parameters)
      throw Object.assign(
        new Error(`${code}: injected`),
        owner === fs ? { code, syscall: name } : { code: 'ERR_SQLITE_ERROR', errcode: 13 },
      )
    }
  }
  syncBuiltinESMExports()
  try {
    return { result: await work(), reached: count >= from }
  } finally {
    OPERATIONS.forEach(([owner, name], index) => (owner[name] = originals[index]))
    syncBuiltinESMExports()
  }
}

for (const [name, code, lasts] of [
  ['a full disk once', 'ENOSPC', 1],
  ['a denial once', 'EACCES', 1],
  ['a vanished file once', 'ENOENT', 1],
  ['a disk that stays broken', 'EIO', Infinity],
]) {
  test(`with ${name}, at any operation, the result tells the truth and the next call finds the tree whole`, async (context) => {
    const project = await scratch(context, FILES)
    const before = project.tree()
    await project.ok('patch_apply', { patch })
    const after = project.tree()
    await project.ok('undo_last_edit')

    for (let at = 1; ; at++) {
      const { result, reached } = await withFailures(at, at + lasts, code, () =>
        project.call('patch_apply', { patch }),
      )
      if (!reached) return assert.ok(at > 30 && result.ok)
      const where = `operation ${at}: ${result.text}`
      const files = (tree) =>
        Object.entries(tree).filter(([path]) => !path.endsWith('/') && !path.includes('.linework-'))
      assert.notEqual(result.code, 'INTERNAL', where)
      if (result.code !== 'INTERRUPTED')
        assert.deepEqual(files(project.tree()), files(result.ok ? after : before), where)
      await project.anchors('c')
      // An interrupted call may stand, if all of it had been written.
      if (result.ok || project.text('a') === 'A\n') {
        assert.ok(result.ok || result.code === 'INTERRUPTED', where)
        assert.deepEqual(files(project.tree()), files(after), where)
        await project.ok('undo_last_edit')
      }
      assert.deepEqual(project.tree(), before, where)
    }
  })
}
