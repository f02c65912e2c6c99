// The time to apply a patch, with the journal on, beside `git apply` and beside the least that any journaled applier must do.
// It makes its own commits: two small hunks in each of 2, 50 and 750 files of 200 lines. Argument: a git repository to take the lines from.
import assert from 'node:assert/strict'
import { spawnSync } from 'node:child_process'
import { hash } from 'node:crypto'
import {
  closeSync,
  fstatSync,
  fsyncSync,
  lstatSync,
  mkdirSync,
  openSync,
  readFileSync,
  realpathSync,
  renameSync,
  writeFileSync,
  writevSync,
} from 'node:fs'
import { dirname, join } from 'node:path'
import { temporaryFolder } from '../../harness/driver/home.js'
import { git } from '../../test/patch/git.js'
import { seeded } from '../../test/support/random.js'
import { corpusFolder, sourceLines } from '../corpus.js'
import { printTable, sideBySide } from '../measure.js'

const PROJECT = join(import.meta.dirname, '..', '..')
const FILE_LINES = 200

/** A repository, and for each round a patch to new content that no store has seen. */
function makeCommits(fileCount, lines) {
  const base = realpathSync(temporaryFolder('patch'))
  const root = join(base, 'project')
  const random = seeded(fileCount)
  const files = Array.from({ length: fileCount }, (_, index) => ({
    path: join(root, `part-${index % 25}`, `file-${index}.ts`),
    start: random.below(lines.length - FILE_LINES),
  }))
  const versionOf = ({ path, start }, stamp, isChanged) => {
    const own = lines.slice(start, start + FILE_LINES).with(0, `// ${path} ${stamp}\n`)
    return (
      isChanged
        ? own
            .toSpliced(150, 1, 'const second = 2\n')
            .toSpliced(40, 2, 'const first = 1\n', 'const more = 3\n', '\n')
        : own
    ).join('')
  }
  const write = (stamp, isChanged) =>
    files.forEach((file) => writeFileSync(file.path, versionOf(file, stamp, isChanged)))
  for (const { path } of files) mkdirSync(dirname(path), { recursive: true })
  write(0, false)
  git(root, ['init', '-q'])
  git(root, ['add', '-A'])
  write(0, true)
  const patchFile = join(base, 'change.patch')
  writeFileSync(patchFile, git(root, ['diff']))
  let stamp = 0
  /** Puts the old files in place, and gives the new ones. */
  const reset = () => {
    write(++stamp, false)
    return files.map((file) => [file.path, Buffer.from(versionOf(file, stamp, true))])
  }
  return { base, root, patchFile, reset }
}

function succeed(program, words, options) {
  const { status, stderr } = spawnSync(program, words, options)
  if (status !== 0) throw new Error(`${program} ${words.join(' ')}: ${stderr}`)
}

/** It is handed the results, so it neither parses nor matches. */
function bareLoop(journal, results) {
  const descriptor = openSync(journal, 'w')
  writevSync(
    descriptor,
    results.flatMap(([path, bytes]) => [readFileSync(path), bytes]),
  )
  fsyncSync(descriptor)
  closeSync(descriptor)
  for (const [path, bytes] of results) {
    writeFileSync(`${path}.tmp`, bytes)
    renameSync(`${path}.tmp`, path)
  }
}

/** The same, with the checks that keep a write from losing someone's bytes: both sides hashed, the mode kept, the file rechecked and held through its rename. */
function checkedLoop(journal, results) {
  const files = results.map(([path, bytes]) => ({
    path,
    bytes,
    status: lstatSync(path, { bigint: true }),
    old: readFileSync(path),
  }))
  const descriptor = openSync(journal, 'w')
  writevSync(
    descriptor,
    files.flatMap(({ old, bytes }) => [
      hash('sha256', old, 'buffer'),
      old,
      hash('sha256', bytes, 'buffer'),
      bytes,
    ]),
  )
  fsyncSync(descriptor)
  closeSync(descriptor)
  for (const { path, bytes, status } of files)
    writeFileSync(`${path}.tmp`, bytes, { mode: Number(status.mode) })
  for (const { path, status, old } of files) {
    const held = openSync(path, 'r')
    assert.ok(
      readFileSync(held).equals(old) &&
        lstatSync(path, { bigint: true }).ctimeNs === status.ctimeNs,
    )
    renameSync(`${path}.tmp`, path)
    assert.equal(fstatSync(held, { bigint: true }).mtimeNs, status.mtimeNs)
    closeSync(held)
  }
}

export async function run([repository]) {
  const lines = sourceLines(corpusFolder(repository), 50_000).map((line) => `${line}\n`)
  const { applyPatchText } = await import('../../dist/index.js')
  const rows = []
  for (const [fileCount, rounds, warmUps] of [
    [2, 100, 30],
    [50, 25, 5],
    [750, 7, 2],
  ]) {
    const { base, root, patchFile, reset } = makeCommits(fileCount, lines)
    const patch = readFileSync(patchFile)
    const afterReset = (work) => () => work.bind(undefined, reset())
    const times = await sideBySide(
      {
        ours: afterReset(async () => {
          const report = await applyPatchText(patch, { root, stateDir: join(base, 'state') })
          if (report.files.length !== fileCount) throw new Error(JSON.stringify(report))
        }),
        git: afterReset(() => succeed('git', ['apply', patchFile], { cwd: root })),
        bare: afterReset((results) => bareLoop(join(base, 'journal'), results)),
        checked: afterReset((results) => checkedLoop(join(base, 'journal'), results)),
      },
      { rounds, warmUps },
    )
    rows.push([
      String(fileCount),
      times.ours,
      times.git,
      times.bare,
      times.checked,
      ...[times.git, times.bare, times.checked].map((time) => times.ours / time),
    ])
  }
  printTable(
    'Applying a patch',
    [
      'files',
      'applyPatchText',
      'git apply',
      'bare loop',
      'checked loop',
      'to git',
      'to bare loop',
      'to checked loop',
    ],
    rows,
  )

  const { base, root, patchFile, reset } = makeCommits(2, lines)
  const options = { cwd: root, env: { ...process.env, LINEWORK_HOME: join(base, 'state') } }
  writeFileSync(join(base, 'empty.cjs'), '')
  const start =
    (...words) =>
    () => (reset(), () => succeed(process.execPath, words, options))
  const times = await sideBySide(
    {
      node: start(join(base, 'empty.cjs')),
      ours: start(join(PROJECT, 'dist', 'dsh-patch.cjs'), 'apply', patchFile),
    },
    { rounds: 25 },
  )
  printTable(
    'dsh-patch apply on two files, with its undo file',
    ['dsh-patch', 'Node alone', 'added'],
    [[times.ours, times.node, times.ours - times.node]],
  )
}
