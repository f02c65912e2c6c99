// Every tool through every interface, on a small and a large input, beside what an agent would use without it. Takes a git repository of
// TypeScript or JavaScript as its corpus. All of it runs inside the real dsh, so that the contenders take turns in one run.
import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { dirname, join, relative } from 'node:path'
import { astGrepCommand } from '../../harness/driver/ast-grep.js'
import { pathWithServers } from '../../test/lsp/support.js'
import { git } from '../../test/patch/git.js'
import { environmentFor, equipment, LINEWORK } from '../../test/support/cli.js'
import { connectMcp } from '../../test/support/mcp.js'
import { scratchFolder } from '../../test/support/scratch.js'
import { corpusFolder, sourceFiles } from '../corpus.js'
import { inHost } from '../in-host.js'
import { printTable, sideBySide } from '../measure.js'

const SIZES = { small: 200, large: 20_000 }
const INTERFACES = ['dsh', 'library', 'MCP', 'CLI']
/** The defaults, but that the server which `lsp` starts does not then check every later change. */
const SETTINGS = { lsp: { diagnostics: false, timeout: 120 } }

export async function run([repository]) {
  const corpus = corpusFolder(repository)
  const sources = [...sourceFiles(corpus)].filter(
    ({ path, text }) => /\.[jt]s$/.test(path) && !text.startsWith('#!'),
  )
  const files = sources.map(({ path, text }) => [join('tree', relative(corpus, path)), text])
  for (const [size, lineCount] of Object.entries(SIZES)) {
    const text = withMark(
      sources.map((source) => source.text),
      lineCount,
    )
    for (const name of [...INTERFACES, 'other'])
      files.push(
        [fileFor(name, size), text],
        [
          join(dirname(fileFor(name, size)), 'tsconfig.json'),
          '{ "compilerOptions": { "types": [] } }',
        ],
      )
  }
  const { root, stateDir } = scratchFolder(Object.fromEntries(files))
  for (const words of [
    ['init', '-q'],
    ['add', '-A'],
    ['commit', '-q', '-m', 'Corpus'],
  ])
    git(root, words)
  mkdirSync(stateDir)
  writeFileSync(join(stateDir, 'settings.json'), JSON.stringify(SETTINGS))

  process.env.PATH = pathWithServers()
  const rows = await inHost(import.meta.url, { stateDir }, { workspace: root, settings: SETTINGS })
  const title = `Files of about ${SIZES.small} and ${SIZES.large} lines. A large search is over ${sources.length} files.`
  printTable(title, ['tool', 'input', ...INTERFACES, 'alternative', 'its time', 'dsh to it'], rows)
}

const body = (statement) => `// above\n${statement}\n// below`
const fileFor = (name, size) => `${name}-${size}/subject.ts`

/** Whole files, so that the text parses, with the one statement that the changes are made to in their midst. */
function withMark(texts, lineCount) {
  const parts = []
  let lines = 0
  for (const text of texts) {
    const length = text.split('\n').length - 1
    if (lines + length > lineCount) continue
    parts.push(text)
    lines += length
  }
  return parts
    .toSpliced(parts.length >> 1, 0, `function benchTarget() {\n${body('benchMark(0)')}\n}\n`)
    .join('')
}

/** One contender's file, which is changed to a value that it has never had. */
class Subject {
  static made = 0

  constructor(root, path, size) {
    Object.assign(this, { root, path, scope: size === 'small' ? path : 'tree' })
  }

  /** Looks at the file as it is now. */
  next() {
    this.text = readFileSync(join(this.root, this.path), 'utf8')
    const { 0: old, index } = /benchMark\(\d+\)/.exec(this.text)
    const fresh = `benchMark(${++Subject.made})`
    const line = this.text.slice(0, index).split('\n').length
    const patch = `--- a/${this.path}\n+++ b/${this.path}\n@@ -${line - 1},3 +${line - 1},3 @@\n // above\n-${old}\n+${fresh}\n // below\n`
    return Object.assign(this, { old, fresh, line, patch, changed: this.text.replace(old, fresh) })
  }

  change() {
    writeFileSync(join(this.root, this.path), this.changed)
  }

  git(...words) {
    return git(this.root, words, this.patch)
  }
}

const editing = ({ path, old, fresh }) => ({ file_path: path, old_string: old, new_string: fresh })
const patching = ({ patch }) => ({ patch })
const lookingFirst = ({ path, line }, call) =>
  call('read', { file_path: path, offset: line, limit: 1 })
const typescript = (...words) => {
  try {
    execFileSync(process.execPath, [equipment.resolve('typescript/bin/tsc'), ...words], {
      stdio: 'ignore',
    })
  } catch (error) {
    // Files that were joined have errors, and finding them is the job.
    if (![1, 2].includes(error.status)) throw error
  }
}

/** `given` are the tool's arguments. `before` is not timed. The alternative is `other`, or else dsh's built-in of that name, with `builtIn` if its arguments differ. */
const CASES = {
  read: { given: ({ path }) => ({ file_path: path }) },
  grep: { given: ({ scope }) => ({ pattern: 'benchMark|writableRoots', path: scope }) },
  edit: { before: lookingFirst, given: editing },
  'edit by name': {
    before: lookingFirst,
    given: ({ path, fresh }) => ({
      file_path: path,
      edits: [{ replace: '@benchTarget:body', text: body(fresh) }],
    }),
    builtIn: editing,
  },
  'read of a symbol': {
    before: (subject) => subject.change(),
    given: ({ path }) => ({ file_path: path, symbol: 'benchTarget' }),
    builtIn: ({ path }) => ({ file_path: path }),
  },
  write: {
    before: lookingFirst,
    given: ({ path, changed }) => ({ file_path: path, content: changed }),
  },
  undo_last_edit: {
    before: (subject, call) => call('edit', editing(subject)),
    given: () => ({}),
    other: ['`git restore`', (subject) => subject.git('restore', subject.path)],
  },
  changes: {
    before: (subject, call) => call('edit', editing(subject)),
    given: ({ path }) => ({ path }),
    other: ['`git diff`', (subject) => subject.git('diff', subject.path)],
  },
  patch_apply: { given: patching, other: ['`git apply`', (subject) => subject.git('apply')] },
  patch_dry_run: {
    given: patching,
    other: ['`git apply --check`', (subject) => subject.git('apply', '--check')],
  },
  patch_reverse: {
    given: patching,
    other: ['`git diff -R`', (subject) => subject.git('diff', '-R', subject.path)],
  },
  patch_stat: {
    given: patching,
    other: ['`git apply --numstat`', (subject) => subject.git('apply', '--numstat')],
  },
  ast_grep: {
    given: ({ scope }) => ({ pattern: 'JSON.parse($A)', path: scope }),
    other: [
      '`ast-grep`',
      ({ root, scope }) => astGrepCommand(root, ['--pattern=JSON.parse($A)'], { path: scope }),
    ],
    rounds: 5,
  },
  ast_edit: {
    given: ({ path, fresh }) => ({ pattern: 'benchMark($A)', rewrite: fresh, path }),
    other: [
      '`ast-grep -U`',
      ({ root, path, fresh }) =>
        astGrepCommand(root, ['--pattern=benchMark($A)', `--rewrite=${fresh}`, '--update-all'], {
          path,
        }),
    ],
    rounds: 5,
  },
  backstory: {
    // After a change, so that no answer is remembered.
    before: (subject) => subject.change(),
    given: ({ path, line }) => ({ path, line: line - 5, endLine: line + 5 }),
    other: [
      '`git blame -w -M`',
      (subject) => subject.git('blame', '-w', '-M', `-L${subject.line - 5},+11`, subject.path),
    ],
  },
  backstory_remember: {
    before: lookingFirst,
    given: ({ path, line, fresh }) => ({
      path,
      notes: [{ line, explanation: `It marks ${fresh}.` }],
    }),
    other: [
      '`git notes add`',
      (subject) => subject.git('notes', 'add', '-f', '-m', `It marks ${subject.fresh}.`),
    ],
  },
  lsp: {
    before: (subject) => subject.change(),
    given: ({ path }) => ({ operation: 'diagnostics', file_path: path }),
    other: [
      '`tsc --noEmit`',
      ({ root, path }) => typescript('--noEmit', '--project', join(root, dirname(path))),
    ],
    rounds: 3,
  },
}

export async function measure({ ours, builtIn }, { workspace: root, stateDir }) {
  const workspace = await (await import('../../dist/index.js')).openWorkspace({ root, stateDir })
  const server = await connectMcp({ root, stateDir })
  const succeeding =
    ({ call }) =>
    async (tool, given) => {
      const result = await call(tool, given)
      assert.ok(result.ok, result.text)
    }
  const command = (tool, given) =>
    execFileSync(process.execPath, [LINEWORK, 'call', tool, '-'], {
      cwd: root,
      env: environmentFor({ stateDir }),
      input: JSON.stringify(given),
    })
  const callers = {
    dsh: ours,
    library: succeeding(workspace.session('bench')),
    MCP: succeeding(server),
    CLI: command,
    other: builtIn,
  }
  return timeCases(root, callers).finally(() => Promise.all([server.close(), workspace.close()]))
}

async function timeCases(root, callers) {
  const rows = []
  for (const [title, fields] of Object.entries(CASES)) {
    const { before, given, builtIn = given, other, rounds = 15 } = fields
    const [tool] = title.split(' ')
    for (const size of Object.keys(SIZES)) {
      const contender = ([name, call]) => [
        name,
        async () => {
          const subject = new Subject(root, fileFor(name, size), size).next()
          if (before) await (name === 'other' && other ? subject.change() : before(subject, call))
          return name === 'other' && other
            ? () => other[1](subject)
            : () => call(tool, (name === 'other' ? builtIn : given)(subject))
        },
      ]
      const times = await sideBySide(Object.fromEntries(Object.entries(callers).map(contender)), {
        rounds,
        warmUps: Math.ceil(rounds / 5),
      })
      rows.push([
        title.replace(tool, '`$&`'),
        size,
        ...INTERFACES.map((name) => times[name]),
        other?.[0] ?? 'the built-in',
        times.other,
        times.dsh / times.other,
      ])
    }
  }
  return rows
}
