// A folder that ignores case: the system's own on Windows and macOS, and on Linux an exFAT image, where one can be mounted.
import assert from 'node:assert/strict'
import { spawnSync } from 'node:child_process'
import fs from 'node:fs'
import { join } from 'node:path'
import { after, test } from 'node:test'
import { openWorkspace } from '../../src/hosts/library/workspace.ts'
import { envelope } from '../patch/support.js'
import { scratchFolder } from '../support/scratch.js'

function folderThatIgnoresCase() {
  const { root, base } = scratchFolder()
  if (fs.existsSync(join(base, 'PROJECT'))) return root
  const image = join(base, 'disk')
  fs.writeFileSync(image, Buffer.alloc(8 << 20))
  spawnSync('mkfs.exfat', [image])
  const device = spawnSync('losetup', ['--find', '--show', image], {
    encoding: 'utf8',
  }).stdout?.trim()
  if (!device) return undefined
  after(() => {
    spawnSync('umount', [root])
    spawnSync('losetup', ['--detach', device])
  })
  return spawnSync('mount.exfat-fuse', [device, root], { stdio: 'ignore' }).status === 0
    ? root
    : undefined
}

const disk = folderThatIgnoresCase()
const skip = !disk && 'needs a folder that ignores case'

async function project(context, stateName) {
  const root = fs.mkdtempSync(join(disk, 'project'))
  fs.mkdirSync(join(root, 'Src'))
  fs.writeFileSync(join(root, 'Src', 'button.tsx'), 'one\n')
  const workspace = await openWorkspace({
    root,
    stateDir: stateName ? join(root, stateName) : scratchFolder().stateDir,
  })
  context.after(() => workspace.close())
  const files = () =>
    fs
      .readdirSync(join(root, 'Src'))
      .map((name) => `${name}: ${fs.readFileSync(join(root, 'Src', name), 'utf8')}`)
  return { root, call: workspace.session('agent').call, files }
}

const patchOf = (...rows) => ({ patch: envelope(...rows) })
const RENAMES = {
  'a git rename': [
    'patch_apply',
    {
      patch:
        'diff --git a/Src/button.tsx b/Src/Button.tsx\nrename from Src/button.tsx\nrename to Src/Button.tsx\n',
    },
  ],
  'an add and a delete': [
    'patch_apply',
    patchOf('*** Add File: Src/Button.tsx', '+one', '*** Delete File: Src/button.tsx'),
  ],
  'an edit item': ['edit', { edits: [{ rename: 'Src/button.tsx', to: 'Src/Button.tsx' }] }],
}
for (const [name, rename] of Object.entries(RENAMES)) {
  test(
    `${name} changes the case of a name, and an undo changes it back`,
    { skip },
    async (context) => {
      const { call, files } = await project(context)
      assert.equal((await call(...rename)).code, undefined)
      assert.deepEqual(files(), ['Button.tsx: one\n'])
      assert.equal((await call('undo_last_edit')).code, undefined)
      assert.deepEqual(files(), ['button.tsx: one\n'])
    },
  )
}

test('a folder is renamed in its case alone, and back', { skip }, async (context) => {
  const { root, call, files } = await project(context)
  fs.mkdirSync(join(root, 'Src', 'Deep'))
  fs.writeFileSync(join(root, 'Src', 'Deep', 'straße'), 'two\n')
  const names = () => fs.readdirSync(root, { recursive: true }).toSorted()
  const before = names()
  const result = await call('edit', { edits: [{ rename: 'Src', to: 'src' }] })
  assert.ok(result.ok, result.text)
  assert.deepEqual(
    names(),
    before.map((name) => name.replace('Src', 'src')),
  )
  assert.equal((await call('read', { file_path: 'SRC/deep/Straße' })).value.path, 'src/Deep/straße')
  const undone = await call('undo_last_edit')
  assert.ok(undone.ok, undone.text)
  assert.deepEqual(names(), before)
  fs.rmSync(join(root, 'Src', 'Deep'), { recursive: true })
  assert.deepEqual(files(), ['button.tsx: one\n'])
})

test("a patch leaves a folder's spelling, and its files", { skip }, async (context) => {
  const { root, call, files } = await project(context)
  const header =
    'diff --git a/Src/button.tsx b/src/button.tsx\nrename from Src/button.tsx\nrename to src/button.tsx\n'
  assert.equal((await call('patch_apply', { patch: header })).code, 'ALREADY_APPLIED')
  const replace = patchOf('*** Delete File: Src/button.tsx', '*** Add File: src/button.tsx', '+two')
  assert.equal((await call('patch_apply', replace)).code, undefined)
  assert.deepEqual([fs.readdirSync(root), files()], [['Src'], ['button.tsx: two\n']])
})

test('every spelling names the one file, with one set of anchors', { skip }, async (context) => {
  const { call, files } = await project(context)
  const { value } = await call('read', { file_path: 'SRC/BUTTON.tsx' })
  assert.equal(value.path, 'Src/button.tsx')
  assert.equal(
    (
      await call('patch_apply', {
        patch: '--- a/src/Button.tsx\n+++ b/src/Button.tsx\n@@ -1 +1,2 @@\n one\n+two\n',
      })
    ).code,
    undefined,
  )
  assert.equal(
    (await call('edit', { file_path: 'src/button.TSX', delete: value.anchors[0] })).code,
    undefined,
  )
  assert.deepEqual(files(), ['button.tsx: two\n'])
})

test('a new file never takes the place of another spelling', { skip }, async (context) => {
  const { call, files } = await project(context)
  for (const names of [['BUTTON.tsx'], ['new.txt', 'NEW.txt']]) {
    const result = await call(
      'patch_apply',
      patchOf(...names.flatMap((name) => [`*** Add File: Src/${name}`, '+other'])),
    )
    assert.match(result.text, /are one file on this disk|already exists/)
    assert.deepEqual(files(), ['button.tsx: one\n'])
  }
})

test("Linework's own settings are protected under every spelling", { skip }, async (context) => {
  const { call } = await project(context, 'state')
  assert.equal(
    (await call('write', { file_path: 'STATE/Settings.json', content: '{}' })).code,
    'PROTECTED_PATH',
  )
})
