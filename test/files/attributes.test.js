// A change keeps who may use a file. The tools of the `acl` and `attr` packages set and read that here.
import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { chmodSync, chownSync, statSync } from 'node:fs'
import { test } from 'node:test'
import { lacksPrograms } from '../support/programs.js'
import { scratch } from '../support/scratch.js'

const skip = lacksPrograms('setfacl', 'setfattr')
const run = ({ root }, program, ...args) =>
  execFileSync(program, args, { cwd: root, encoding: 'utf8' })
const rightsOf = (project, name) =>
  run(project, 'getfacl', '-c', name) + run(project, 'getfattr', '-d', name).replace(/^#.*/, '')

async function sharedFile(context) {
  const project = await scratch(context, { a: 'one\n' })
  chmodSync(project.path('a'), 0o600)
  run(project, 'setfacl', '-m', 'user:nobody:rw', 'a')
  run(project, 'setfattr', '-n', 'user.colour', '-v', 'grün', 'a')
  const rights = rightsOf(project, 'a')
  assert.match(rights, /nobody:rw-\ngroup::---[^]*user\.colour/)
  return [project, rights]
}

test(
  'an edit, a rename and their undos keep the ACL and the attributes',
  { skip },
  async (context) => {
    const [project, rights] = await sharedFile(context)
    await project.edit('a', { after: '$', text: 'two' })
    assert.equal(rightsOf(project, 'a'), rights)
    await project.ok('patch_apply', { patch: 'diff --git a/a b/b\nrename from a\nrename to b\n' })
    assert.equal(rightsOf(project, 'b'), rights)
    for (let step = 0; step < 2; step++) await project.ok('undo_last_edit')
    assert.deepEqual([project.text('a'), rightsOf(project, 'a')], ['one\n', rights])
  },
)

test("an edit does not give a file its folder's default ACL", { skip }, async (context) => {
  const project = await scratch(context, { a: 'one\n' })
  run(project, 'setfacl', '-d', '-m', 'user:nobody:rw', '.')
  const rights = rightsOf(project, 'a')
  await project.edit('a', { after: '$', text: 'two' })
  assert.equal(rightsOf(project, 'a'), rights)
})

test(
  "an edit is refused if another group would get the rights of the file's own",
  { skip: process.getuid?.() !== 0 },
  async (context) => {
    const project = await scratch(context, { private: 'one\n', open: 'one\n' })
    const USER = 65534
    for (const name of ['..', '.', 'private', 'open']) chownSync(project.path(name), USER, 4242)
    chmodSync(project.path('private'), 0o640)
    process.seteuid(USER)
    context.after(() => process.seteuid(0))
    assert.match(
      (
        await project.refused('READ_ONLY_FILE', 'edit', {
          file_path: 'private',
          after: '$',
          text: 'two',
        })
      ).text,
      /its group cannot be kept/,
    )
    await project.edit('open', { after: '$', text: 'two' })
  },
)

test(
  'a folder keeps its ACL through a rename, a removal and their undos',
  { skip },
  async (context) => {
    const project = await scratch(context, { 'old/a': 'one\n' })
    chmodSync(project.path('old'), 0o700)
    run(project, 'setfacl', '-m', 'user:nobody:rwx,default:user:nobody:r', 'old')
    const rights = rightsOf(project, 'old')
    await project.ok('edit', { edits: [{ rename: 'old', to: 'new' }] })
    assert.equal(rightsOf(project, 'new'), rights)
    await project.ok('edit', { edits: [{ remove: 'new' }] })
    for (let step = 0; step < 2; step++) await project.ok('undo_last_edit')
    assert.equal(rightsOf(project, 'old'), rights)
  },
)

test(
  'owner and group survive a rename, a removal and their undos',
  { skip: process.getuid?.() !== 0 },
  async (context) => {
    const project = await scratch(context, { 'old/a': 'one\n' })
    for (const name of ['old', 'old/a']) chownSync(project.path(name), 1111, 2222)
    const ownersIn = (folder) =>
      [folder, `${folder}/a`]
        .map((name) => statSync(project.path(name)))
        .map(({ uid, gid }) => `${uid}:${gid}`)
    await project.ok('edit', { edits: [{ rename: 'old', to: 'new' }] })
    assert.deepEqual(ownersIn('new'), ['1111:2222', '1111:2222'])
    await project.ok('edit', { edits: [{ remove: 'new' }] })
    for (let step = 0; step < 2; step++) await project.ok('undo_last_edit')
    assert.deepEqual(ownersIn('old'), ['1111:2222', '1111:2222'])
  },
)

test('the undo of a delete brings the ACL and the attributes back', { skip }, async (context) => {
  const [project, rights] = await sharedFile(context)
  await project.ok('patch_apply', { patch: '--- a/a\n+++ /dev/null\n@@ -1 +0,0 @@\n-one\n' })
  await project.ok('undo_last_edit')
  assert.equal(rightsOf(project, 'a'), rights)
})
