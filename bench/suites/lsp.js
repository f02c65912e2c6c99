// What a warm `lsp` call adds to the server's own time: the whole call beside the bare request, sent to the very same process.
import assert from 'node:assert/strict'
import { setTimeout } from 'node:timers/promises'
import { withDeadline } from '../../src/lsp/deadline.ts'
import { filesMentioning } from '../../src/lsp/mentions.ts'
import { uriOf } from '../../src/lsp/text.ts'
import { edit } from '../../src/tools/files/edit.ts'
import { read } from '../../src/tools/files/read.ts'
import { lsp } from '../../src/tools/lsp/lsp.ts'
import { runTool } from '../../src/engine/run-tool.ts'
import { openContext } from '../../src/hosts/library/context.ts'
import { pathWithServers, PATIENT } from '../../test/lsp/support.js'
import { scratchFolder } from '../../test/support/scratch.js'
import { printTable, sideBySide } from '../measure.js'

const USERS = 10
const FUNCTIONS = 20
/** Until then a file's version proves nothing, so it is read again on every call. */
const SETTLING_MS = 2100

const LANGUAGES = {
  'typescript-language-server': {
    extension: 'ts',
    project: { 'tsconfig.json': '{ "compilerOptions": { "lib": ["es5"], "types": [] } }' },
    declare: (name) => `export function ${name}(side: number) {\n  return side * 2\n}\n`,
    use: "import { area } from './shapes'\narea(1)\n",
  },
  pyright: {
    extension: 'py',
    project: {},
    declare: (name) => `def ${name}(side: int):\n    return side * 2\n\n`,
    use: 'from shapes import area\narea(1)\n',
  },
}

/** `npm run bench -- lsp [FILES]` */
export async function run([size = '500']) {
  process.env.PATH = pathWithServers()
  const calls = []
  const changes = []
  for (const [name, language] of Object.entries(LANGUAGES)) {
    const measured = await measure(language, Number(size))
    calls.push(...measured.calls.map((row) => [name, ...row]))
    changes.push([name, ...measured.changes])
  }
  printTable(
    `A warm lsp call, in a project of ${size} files`,
    ['server', 'operation', 'bare request', 'whole call', 'added', 'ripgrep alone'],
    calls,
  )
  printTable('A one-line edit', ['server', 'lsp.diagnostics off', 'with its diagnostics'], changes)
}

async function measure({ extension, project, declare, use }, size) {
  const body = (index) =>
    Array.from({ length: FUNCTIONS }, (_, number) => declare(`f${index}_${number}`)).join('')
  const files = Array.from({ length: size - 1 }, (_, index) => [
    `m${index}.${extension}`,
    (index < USERS ? use : '') + body(index),
  ])
  const folder = scratchFolder({
    ...project,
    [`shapes.${extension}`]: declare('area'),
    ...Object.fromEntries(files),
  })
  const site = openContext({ root: folder.root, stateDir: folder.stateDir, settings: PATIENT })
  const file_path = `m0.${extension}`
  const call = async (tool, given, settings = site.settings) => {
    const { result } = await runTool(
      tool,
      { file_path, ...given },
      { ...site, settings, session: { id: 'bench' }, turn: () => undefined },
    )
    assert.ok(result.ok, result.text)
    return result.value
  }
  try {
    await setTimeout(SETTLING_MS)
    const target = { at: 2, symbol: 'area' }
    assert.equal((await call(lsp, { operation: 'references', ...target })).total, 2 * USERS + 1)
    const [server] = site.servers.running()
    const parameters = {
      textDocument: { uri: uriOf(folder.path(file_path)) },
      position: { line: 1, character: 0 },
      context: { includeDeclaration: true },
    }

    const calls = []
    for (const [operation, method] of [
      ['hover', 'hover'],
      ['definition', 'definition'],
      ['symbols', 'documentSymbol'],
      ['references', 'references'],
    ]) {
      const { bare, whole, search } = await sideBySide(
        {
          bare: () => () =>
            withDeadline(60_000, undefined, (signal) =>
              server.request(`textDocument/${method}`, parameters, signal),
            ),
          whole: () => () => call(lsp, { operation, ...(operation !== 'symbols' && target) }),
          ...(operation === 'references' && {
            search: () => () =>
              filesMentioning({ folder: folder.root, name: 'area', extensions: [extension] }),
          }),
        },
        { rounds: 61, warmUps: 20 },
      )
      calls.push([operation, bare, whole, whole - bare, search ?? ''])
    }

    await call(read, {})
    let argument = 1
    const change = (settings) => () =>
      call(edit, { old_string: `area(${argument})`, new_string: `area(${++argument})` }, settings)
    const off = { ...site.settings, lsp: { ...site.settings.lsp, diagnostics: false } }
    // One after the other: an unchecked edit between two checked ones would cost the second its remembered state.
    const { unchecked } = await sideBySide({ unchecked: () => change(off) })
    const { checked } = await sideBySide({ checked: () => change(site.settings) })
    return { calls, changes: [unchecked, checked] }
  } finally {
    await Promise.all([site.servers.close(), site.store.close()])
  }
}
