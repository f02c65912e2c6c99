// Compares matches and rewrites with those of the ast-grep command. Takes git repositories; with none, this project's own.
import { execFileSync } from 'node:child_process'
import { readFileSync, realpathSync } from 'node:fs'
import { basename, join, relative, resolve } from 'node:path'
import { commandMatches, commandRewrite } from '../../harness/driver/ast-grep.js'
import { temporaryFolder } from '../../harness/driver/home.js'
import { languageOf } from '../../src/syntax/languages.ts'
import { searchFolder } from '../../src/syntax/search.ts'
import { openWorkspace } from '../../src/hosts/library/workspace.ts'
import { printTable } from '../measure.js'

const SCRIPT = [
  ['$A.push($B)', 'append($A, $B)'],
  ['JSON.stringify($$$A)', 'serialize($$$A)'],
  ['$A.get($$$B)', '$A.fetch($$$B)'],
  ['throw new Error($M)', 'throw new Failure($M)'],
]
const REWRITES = {
  typescript: SCRIPT,
  tsx: [...SCRIPT, ['<span $$$P>$$$C</span>', '<Text $$$P>$$$C</Text>']],
  javascript: [...SCRIPT, ['var $A = require($B)', 'const $A = require($B)']],
  python: [
    ['isinstance($A, $B)', 'is_a($A, $B)'],
    ['$A is None', 'is_missing($A)'],
    ['with $A as $B:\n    $$$C', 'for $B in $A:\n    $$$C'],
  ],
  go: [
    ['if err != nil { $$$B }', 'if failed(err) { $$$B }'],
    ['$A = append($A, $B)', 'push(&$A, $B)'],
    ['return nil, $E', 'return fail($E)'],
  ],
  rust: [
    ['$A.unwrap()', '$A.expect("present")'],
    ['Some($A)', 'Just($A)'],
    ['let mut $A = $B;', 'let $A = cell($B);'],
  ],
  java: [
    ['assertThat($A).isEqualTo($B)', 'assertEquals($B, $A)'],
    ['$A == null', 'isNull($A)'],
    ['throw new $T($$$A);', 'throw make($T.class);'],
  ],
  c: [
    ['$A == NULL', 'is_null($A)'],
    ['return NULL;', 'return nothing();'],
    ['$A->next', 'next_of($A)'],
  ],
  cpp: [
    ['$A.size()', 'size_of($A)'],
    ['delete $A;', 'destroy($A);'],
    ['$A != nullptr', 'present($A)'],
  ],
  csharp: [
    ['Assert.Equal($A, $B)', 'Check.Same($B, $A)'],
    ['$A == null', 'IsNull($A)'],
  ],
  html: [['<title>$$$T</title>', '<h1>$$$T</h1>']],
  css: [
    ['a { color: $C; }', 'a { fill: $C; }'],
    ['$S { display: none; }', '$S { visibility: hidden; }'],
  ],
  json: [['"module"', '"esm"']],
  yaml: [['name: $N', 'title: $N']],
}
const git = (folder, ...words) =>
  execFileSync('git', ['-c', 'core.quotePath=false', ...words], {
    cwd: folder,
    encoding: 'utf8',
    maxBuffer: 2 ** 30,
    stdio: ['ignore', 'pipe', 'pipe'],
  })
/** The command never takes a `.h` file for C++. */
const isComparable = (name, language) => language !== 'cpp' || !name.endsWith('.h')
const linesOf = (text) => text.split('\n').filter(Boolean)

export async function run(repositories) {
  const rows = []
  const differences = []
  for (const repository of repositories.length > 0
    ? repositories
    : [join(import.meta.dirname, '..', '..')]) {
    const base = realpathSync(temporaryFolder('agreement'))
    const root = join(base, 'tree')
    git(base, 'clone', '--shared', resolve(repository), root)
    const workspace = await openWorkspace({ root, stateDir: join(base, 'state') })
    const present = new Set(linesOf(git(root, 'ls-files')).map(languageOf))
    for (const [language, rewrites] of Object.entries(REWRITES).filter(([name]) =>
      present.has(name),
    )) {
      const tally = Array(8).fill(0)
      for (const [pattern, rewrite] of rewrites) {
        const report = (text) =>
          differences.push(
            `${basename(repository)}, ${language}, ${JSON.stringify(pattern)}: ${text}`,
          )
        const counts = [
          ...(await compareMatches(root, { pattern, language }, report)),
          ...(await compareRewrites(workspace, { pattern, rewrite, language }, report)),
        ]
        counts.forEach((amount, index) => (tally[index] += amount))
      }
      if (tally.some(Boolean)) rows.push([basename(repository), language, ...tally.map(String)])
    }
    await workspace.close()
  }
  const matchHeader = ['matches of both', 'ours only', "the command's only"]
  const header = [
    'repository',
    'language',
    ...matchHeader,
    'files: same bytes',
    'same but for blanks',
    'the command drops code',
    'different',
    'rewrites refused',
  ]
  printTable('Agreement with the ast-grep command', header, rows)
  if (differences.length > 0) console.log(`\n${differences.map((text) => `- ${text}`).join('\n')}`)
}

async function compareMatches(root, { pattern, language }, report) {
  const { matches } = await searchFolder({ root, scope: root, pattern, language }, Infinity)
  const ours = [...matches]
    .filter(([path]) => isComparable(path, language))
    .flatMap(([path, { spans }]) =>
      spans.map(({ start }) => `${relative(root, path).replaceAll('\\', '/')}:${start.line + 1}`),
    )
  const theirs = Map.groupBy(commandMatches(root, { pattern, language }), String)
  const oursOnly = ours.filter((place) => !theirs.get(place)?.pop())
  const theirsOnly = [...theirs.values()].flat()
  if (oursOnly.length > 0) report(`only ours at ${oursOnly.slice(0, 3).join(', ')}`)
  if (theirsOnly.length > 0) report(`only the command's at ${theirsOnly.slice(0, 3).join(', ')}`)
  return [ours.length - oursOnly.length, oursOnly.length, theirsOnly.length]
}

async function compareRewrites(workspace, job, report) {
  const { root } = workspace
  const takeChanges = () => {
    const names = linesOf(git(root, 'diff', '--name-only')).filter((name) =>
      isComparable(name, job.language),
    )
    const changes = new Map(names.map((name) => [name, readFileSync(join(root, name), 'latin1')]))
    git(root, 'checkout', '.')
    return changes
  }
  const result = await workspace.session('bench').call('ast_edit', { ...job, path: '.' })
  if (!result.ok && result.code !== 'NO_MATCH') {
    report(`refused: ${result.text.split('\n').slice(0, 2).join(' ')}`)
    return [0, 0, 0, 0, 1]
  }
  const ours = takeChanges()
  commandRewrite(root, job)
  const theirs = takeChanges()
  const {
    same = [],
    blanks = [],
    lossy = [],
    different = [],
  } = Object.groupBy(new Set([...ours.keys(), ...theirs.keys()]), (name) =>
    compareTexts(ours.get(name), theirs.get(name)),
  )
  for (const [names, how] of [
    [blanks, 'other blanks'],
    [lossy, 'the command drops code'],
    [different, 'different'],
  ]) {
    if (names.length > 0) report(`${how} in ${names.slice(0, 3).join(', ')}`)
  }
  return [same.length, blanks.length, lossy.length, different.length, 0]
}

/** The command replaces a whole node, also the part that follows the pattern's end, such as a semicolon or an `else`. */
function compareTexts(ours = '', theirs = '') {
  if (ours === theirs) return 'same'
  const [full, part] = [ours, theirs].map((text) => text.replace(/[ \t\r\n]+/g, ''))
  if (full === part) return 'blanks'
  let found = 0
  for (const character of full) if (character === part[found]) found++
  return part !== '' && found === part.length ? 'lossy' : 'different'
}
