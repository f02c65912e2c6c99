import assert from 'node:assert/strict'
import {
  existsSync,
  lstatSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from 'node:fs'
import { homedir, tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { temporaryFolder } from '../../harness/driver/home.js'
import { openWorkspace } from '../../src/hosts/library/workspace.ts'

/** A real folder holding `files`, with a state folder of its own beside it. */
export function scratchFolder(files = {}) {
  const base = realpathSync(temporaryFolder('test'))
  const root = join(base, 'project')
  const folder = {
    base,
    root,
    stateDir: join(base, 'state'),
    path: (name) => join(root, name),
    bytes: (name) => readFileSync(folder.path(name)),
    text: (name) => readFileSync(folder.path(name), 'utf8'),
    /** Writes as someone else would. */
    put(name, content) {
      mkdirSync(dirname(folder.path(name)), { recursive: true })
      writeFileSync(folder.path(name), content)
    },
    /** Every path with its kind, mode and bytes: equal trees compare equal. */
    tree: () => describeTree(root),
  }
  mkdirSync(root)
  for (const [name, content] of Object.entries(files)) folder.put(name, content)
  return folder
}

/** A folder that dsh's sandbox keeps a session out of. It lets one into `/tmp` and the system's temporary folder, where a checkout may be too. */
export function folderOutsideSandbox(context) {
  const parent = ['/var/tmp', homedir()].find(
    (folder) => existsSync(folder) && !realpathSync(folder).startsWith(realpathSync(tmpdir())),
  )
  const folder = mkdtempSync(join(parent, 'linework-outside-'))
  context.after(() => rmSync(folder, { recursive: true }))
  return folder
}

function describeTree(folder, prefix = '') {
  const entries = readdirSync(folder)
    .sort()
    .flatMap((name) => {
      const path = join(folder, name)
      const status = lstatSync(path)
      const mode = (status.mode & 0o7777).toString(8)
      if (status.isSymbolicLink()) return [[prefix + name, `link to ${readlinkSync(path)}`]]
      if (status.isDirectory())
        return [
          [`${prefix}${name}/`, mode],
          ...Object.entries(describeTree(path, `${prefix}${name}/`)),
        ]
      return [
        [prefix + name, `${mode} ${status.isFile() ? readFileSync(path, 'latin1') : 'special'}`],
      ]
    })
  return Object.fromEntries(entries)
}

/** A scratch folder with a workspace open on it, which closes when the test `context` ends. */
export async function scratch(context, files, settings) {
  const folder = scratchFolder(files)
  const open = () => openWorkspace({ root: folder.root, stateDir: folder.stateDir, settings })
  let workspace = await open()
  context.after(() => workspace.close())

  const as = (id) => {
    const call = (tool, callArguments) => workspace.session(id).call(tool, callArguments)
    const ok = async (tool, callArguments) => {
      const result = await call(tool, callArguments)
      assert.ok(result.ok, result.text)
      return result
    }
    return {
      call,
      ok,
      /** Asserts the refusal's code, and that nothing was written. */
      async refused(code, tool, callArguments) {
        const before = folder.tree()
        const result = await call(tool, callArguments)
        assert.equal(result.code, code, result.text)
        assert.deepEqual(folder.tree(), before)
        return result
      },
      /** Reads a file and returns its anchors. */
      anchors: async (name, more) => (await ok('read', { file_path: name, ...more })).value.anchors,
      edit: (name, ...edits) => ok('edit', { file_path: name, edits }),
    }
  }
  return {
    ...folder,
    ...as('agent'),
    as,
    workspace: () => workspace,
    async restart() {
      await workspace.close()
      workspace = await open()
    },
  }
}

/** "line 1\n" to "line N\n". */
export function numberedLines(count, label = 'line') {
  return Array.from({ length: count }, (_, index) => `${label} ${index + 1}\n`).join('')
}

/** UTF-16LE with a BOM. */
export const utf16 = (text) => Buffer.from(`\ufeff${text}`, 'utf16le')
