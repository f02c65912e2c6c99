// `lsp` from the packed plugin, inside the real dsh and its sandbox.
import assert from 'node:assert/strict'
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { before, test } from 'node:test'
import { pluginRow, runHeadless } from '../../harness/driver/headless.js'
import { homeWithPlugin } from '../../harness/driver/home.js'
import { delegate, denyToSubagents, toolsOf } from '../support/dsh.js'
import { anchorOf } from '../support/rows.js'
import { folderOutsideSandbox, scratchFolder } from '../support/scratch.js'
import { pathWithServers, PATIENT } from './support.js'

let home
before(async () => (home = await homeWithPlugin()))

const PATH = pathWithServers()
const FILES = {
  'a.py': 'def area(side: int): ...\r\n',
  'b.py': "from a import area\r\nprint('😀', area(1))\r\n",
}
const lsp = (operation, more) => ({
  tool: 'lsp',
  args: { operation, file_path: 'a.py', at: 1, symbol: 'area', ...more },
})
const RENAME = lsp('rename', { new_name: 'surface' })
const configured = (servers) => ({
  id: 'dsh-linework',
  config: { lsp: { ...PATIENT.lsp, servers } },
})
const run = (project, steps, { env, patch = [], servers = {} } = {}) =>
  runHeadless({
    home,
    workspace: project.root,
    steps,
    env: { PATH, ...env },
    patch: [configured(servers), ...patch],
  })

/** The real pyright, after an attempt to make each of the files. */
const pyrightTouching = (...paths) => ({
  python: {
    command: ['/bin/sh', '-c', 'touch "$@"; exec pyright-langserver --stdio', 'sh', ...paths],
  },
})

test("a server runs inside the session's sandbox, renames, and checks the next edit", async (context) => {
  const project = scratchFolder(FILES)
  const outside = folderOutsideSandbox(context)
  const breakIt = ([renamed]) => ({
    tool: 'edit',
    args: {
      file_path: 'b.py',
      edits: [{ after: anchorOf(renamed, "print('😀', surface(1))"), text: 'surface()' }],
    },
  })
  const { results } = await run(project, [RENAME, breakIt], {
    servers: pyrightTouching(project.path('inside'), join(outside, 'made')),
  })
  assert.equal(
    project.text('b.py'),
    `${FILES['b.py'].replaceAll('area', 'surface')}surface()\r\n`,
    results[0].text,
  )
  assert.match(results[1].text, /Line 3, error: Argument missing/)
  assert.deepEqual(
    [existsSync(project.path('inside')), existsSync(join(outside, 'made'))],
    [true, false],
  )
})

test('pyright sees the virtual environment from inside the sandbox', async () => {
  const project = scratchFolder({
    '.venv/pyvenv.cfg': '',
    '.venv/lib/python3.12/site-packages/installed.py': '',
    'a.py': 'import installed\n',
  })
  const { results } = await run(project, [lsp('diagnostics')])
  assert.equal(results[0].text, 'No errors or warnings.')
})

test("a read-only session can ask, but neither it nor its server can write; and ours stands in for the host's lsp", async () => {
  const project = scratchFolder(FILES)
  const untouched = project.tree()
  const patch = [pluginRow(join(import.meta.dirname, 'host-lsp-plugin.js'))]
  const { results } = await run(project, [lsp('references'), RENAME], {
    env: { DSH_PERMISSION_MODE: 'read-only' },
    patch,
    servers: pyrightTouching(project.path('inside')),
  })
  anchorOf(results[0], 'from a import area')
  assert.match(results[1].text, /denied under read-only mode/)
  assert.deepEqual(project.tree(), untouched)
})

test('a subagent that is denied edit keeps the operations that read, and a filter can deny it lsp itself', async () => {
  const project = scratchFolder(FILES)
  const untouched = project.tree()
  const denying = (name) => ({ patch: [denyToSubagents(name)] })
  const asText = { tool: 'lsp', args: JSON.stringify(RENAME.args) }
  const { results } = await run(
    project,
    [delegate('Look'), lsp('references'), RENAME, lsp('format'), asText, { text: 'Seen.' }],
    denying('edit'),
  )
  anchorOf(results[0], 'from a import area')
  for (const { text } of results.slice(1, 4)) assert.match(text, /may not change files/)
  assert.deepEqual(project.tree(), untouched)

  const { requests } = await run(project, [delegate('Look'), { text: 'Seen.' }], denying('lsp'))
  assert.deepEqual(
    requests.slice(0, 2).map((request) => 'lsp' in toolsOf(request)),
    [true, false],
  )
})
