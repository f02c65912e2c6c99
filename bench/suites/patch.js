// The time to apply real commits with `applyPatchText` and default settings, beside a `git apply` process.
// Each patch is applied once, so no store has seen its result. Argument: a git repository; by default this project's own.
import assert from 'node:assert/strict'
import { spawnSync } from 'node:child_process'
import fs, { readFileSync, realpathSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { temporaryFolder } from '../../harness/driver/home.js'
import { git, gitText } from '../../test/patch/git.js'
import { corpusFolder } from '../corpus.js'
import { safeWriter } from '../floor.js'
import { median, printTable, sideBySide } from '../measure.js'

const PROJECT = join(import.meta.dirname, '..', '..')
const MAX_COMMITS = 10_000
const SIZES = [
  { name: '2', min: 2, max: 2, wanted: 40 },
  { name: 'about 50', min: 35, max: 70, wanted: 10 },
  { name: '450 or more', min: 450, max: 2000, wanted: 3 },
]

/** The latest commits that have one parent, each with the number of files that it changes. */
function listCommits(root) {
  const words = ['log', '--no-merges', '--min-parents=1', `-${MAX_COMMITS}`, '--no-renames']
  const log = gitText(root, ...words, '--format=%x00%H', '--raw', '--ignore-submodules')
  return log
    .split('\0')
    .slice(1)
    .map((entry) => ({
      id: entry.slice(0, entry.indexOf('\n')),
      files: entry.split('\n:').length - 1,
    }))
}

/** Gives a function that puts the commit's parent in the work tree, and one that checks the result. */
function prepare(root, id, patchFile) {
  writeFileSync(patchFile, git(root, ['diff', '--binary', '--ignore-submodules', `${id}~`, id]))
  return {
    reset() {
      git(root, ['checkout', '-qf', '--detach', `${id}~`])
      git(root, ['clean', '-qfdx'])
    },
    check() {
      git(root, ['add', '-Af'])
      git(root, ['diff', '--cached', '--quiet', '--ignore-submodules', id])
    },
  }
}

/** Gives the work of writing the commit's files with `write`. */
function floorOf(root, id, write) {
  const words = ['diff', '--name-only', '--no-renames', '--ignore-submodules', '-z', `${id}~`, id]
  const paths = gitText(root, ...words)
    .split('\0')
    .filter(Boolean)
    .map((name) => join(root, name))
  const bytesOf = (path) =>
    fs.statSync(path, { throwIfNoEntry: false })?.isFile() ? readFileSync(path) : undefined
  git(root, ['checkout', '-qf', '--detach', id])
  const results = paths.map((path) => [path, bytesOf(path)])
  return () => write(results)
}

export async function run([repository = PROJECT]) {
  const { applyPatchText } = await import('../../dist/index.js')
  const root = realpathSync(corpusFolder(repository))
  const base = realpathSync(temporaryFolder('patch'))
  const [stateDir, patchFile] = [join(base, 'state'), join(base, 'change.patch')]
  const write = safeWriter(join(base, 'floor.db'))
  const commits = listCommits(root)
  const ofSize = ({ min, max }) => commits.filter(({ files }) => files >= min && files <= max)
  const rows = []
  for (const size of SIZES) {
    const samples = []
    for (const { id, files } of ofSize(size).slice(0, size.wanted)) {
      const { reset, check } = prepare(root, id, patchFile)
      const patch = readFileSync(patchFile)
      const afterReset = (work) => () => {
        reset()
        return work
      }
      const times = await sideBySide(
        {
          floor: afterReset(floorOf(root, id, write)),
          git: afterReset(() => git(root, ['apply', '--whitespace=nowarn', patchFile])),
          ours: afterReset(async () => {
            const report = await applyPatchText(patch, { root, stateDir })
            assert.ok(report.ok, JSON.stringify(report.conflicts))
          }),
        },
        { rounds: 1, warmUps: 0 },
      )
      check()
      samples.push({
        ...times,
        files,
        ratio: times.ours / times.git,
        least: times.floor / times.git,
      })
    }
    const middle = (field) => (samples.length > 0 ? median(samples.map((one) => one[field])) : '')
    const figures = ['ours', 'git', 'ratio', 'least'].map(middle)
    rows.push([size.name, String(samples.length), String(middle('files')), ...figures])
  }
  printTable(
    "Applying a real commit. Each result is checked against git's tree",
    [
      'files',
      'commits',
      'median files',
      'applyPatchText',
      'git apply',
      'ratio',
      "the floor's ratio",
    ],
    rows,
  )

  const { reset } = prepare(root, ofSize(SIZES[0])[0].id, patchFile)
  const options = { cwd: root, env: { ...process.env, LINEWORK_HOME: stateDir } }
  writeFileSync(join(base, 'empty.cjs'), '')
  const start = (words) => () => {
    reset()
    return () => assert.equal(spawnSync(process.execPath, words, options).status, 0)
  }
  const times = await sideBySide({
    node: start([join(base, 'empty.cjs')]),
    ours: start([join(PROJECT, 'dist', 'dsh-patch.cjs'), 'apply', patchFile]),
  })
  printTable(
    'dsh-patch apply on two files, with its undo file',
    ['dsh-patch', 'Node alone', 'added'],
    [[times.ours, times.node, times.ours - times.node]],
  )
}
