// Names that differ only in how an accent is composed.
import assert from 'node:assert/strict'
import { existsSync } from 'node:fs'
import { test } from 'node:test'
import { scratch, scratchFolder } from '../support/scratch.js'

const [NFC, NFD] = ['NFC', 'NFD'].map((form) => 'café'.normalize(form))
const NO_SERVERS = { tools: { lsp: false } }
const skip =
  existsSync(scratchFolder({ [NFC]: '' }).path(NFD)) && 'this disk takes both for one name'
/** Such a disk may merge the two spellings as well, so no call may make both there. */
const ignoresCase = existsSync(scratchFolder({ a: '' }).path('A'))

for (const [form, onDisk, given] of [
  ['composed', NFC, NFD],
  ['decomposed', NFD, NFC],
]) {
  const files = { [`${onDisk}.txt`]: 'old\n', [`${onDisk}/x`]: 'x\n', 'a.js': 'let a\n' }

  test(`no tool makes a look-alike of a ${form} name`, { skip }, async (context) => {
    const project = await scratch(context, files, NO_SERVERS)
    for (const path of [`${given}.txt`, `${given}/new/y`])
      for (const [tool, callArguments] of [
        ['write', { file_path: path, content: 'new\n' }],
        ['edit', { edits: [{ create: path, text: 'new\n' }], dry_run: true }],
        ['edit', { edits: [{ rename: 'a.js', to: path }] }],
        ['edit', { file_path: 'a.js', edits: [{ move: '@a', to: path }] }],
        ['patch_apply', { patch: `*** Begin Patch\n*** Add File: ${path}\n+new\n*** End Patch\n` }],
      ]) {
        const { text } = await project.refused('ALREADY_EXISTS', tool, callArguments)
        assert.ok(JSON.parse(/Use (".*")/.exec(text)[1]).startsWith(onDisk), text)
      }
    await project.refused(ignoresCase ? 'BAD_ARGUMENTS' : 'ALREADY_EXISTS', 'edit', {
      edits: [onDisk, given].map((name) => ({ create: `new/${name}`, text: '' })),
    })
    for (const [tool, callArguments] of [
      ['edit', { edits: [{ remove: `${given}.txt` }] }],
      ['patch_apply', { patch: `--- a/${given}/x\n+++ b/${given}/x\n@@ -1 +1 @@\n-x\n+y\n` }],
    ])
      assert.match((await project.refused('NOT_FOUND', tool, callArguments)).text, /code points/)
  })

  test(`a ${form} file and folder are renamed to the other spelling`, { skip }, async (context) => {
    const project = await scratch(context, files, NO_SERVERS)
    const before = project.tree()
    const edits = ['.txt', ''].map((end) => ({ rename: onDisk + end, to: given + end }))
    await project.ok('edit', { edits })
    assert.deepEqual(Object.keys(project.tree()).sort(), [
      'a.js',
      `${given}.txt`,
      `${given}/`,
      `${given}/x`,
    ])
    await project.ok('undo_last_edit')
    assert.deepEqual(project.tree(), before)
  })
}

test(
  'a git patch, an undo, a redo and the rename of their folder keep both spellings',
  { skip },
  async (context) => {
    const project = await scratch(context, { [`d/${NFD}`]: 'old\n' }, NO_SERVERS)
    await project.ok('patch_apply', {
      patch: `--- /dev/null\n+++ b/d/${NFC}\n@@ -0,0 +1 @@\n+new\n`,
    })
    const both = project.tree()
    await project.ok('undo_last_edit')
    await project.ok('undo_last_edit', { redo: true })
    await project.ok('edit', { edits: [{ remove: `d/${NFD}` }] })
    await project.ok('undo_last_edit')
    assert.deepEqual(project.tree(), both)
    const rename = { edits: [{ rename: 'd', to: 'e' }] }
    if (ignoresCase) return void (await project.refused('BAD_ARGUMENTS', 'edit', rename))
    await project.ok('edit', rename)
    assert.deepEqual([project.text(`e/${NFD}`), project.text(`e/${NFC}`)], ['old\n', 'new\n'])
  },
)
