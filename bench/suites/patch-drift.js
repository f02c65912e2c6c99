// Drifted patches from merges: one side's change to a file, with no index line, applied to the other side's version.
// `git apply --3way` gets the index line and the base version, which it cannot do without. It runs the judge's own merge.
// `git merge-file` is the judge. Arguments: git repositories; with none, made-up merges of this project's own sources.
import { globSync, mkdirSync, readFileSync, realpathSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { temporaryFolder } from '../../harness/driver/home.js'
import { applyPatchText } from '../../src/hosts/library/patch.ts'
import { git, gitText, tryGit } from '../../test/patch/git.js'
import { seeded } from '../../test/support/random.js'
import { printTable } from '../measure.js'

const MAX_MERGES = Number(process.env.BENCH_MERGES ?? 600)
const MADE_UP_MERGES = 100

/** `[base, ours, theirs]` of each file that both sides of a merge changed. */
function* realMerges(repository) {
  for (const line of gitText(
    repository,
    'rev-list',
    '--min-parents=2',
    '--max-parents=2',
    '--parents',
    `-${MAX_MERGES}`,
    'HEAD',
  )
    .split('\n')
    .filter(Boolean)) {
    const [, ours, theirs] = line.split(' ')
    const base = tryGit(repository, ['merge-base', ours, theirs]).stdout.toString().trim()
    if (!base || base === ours || base === theirs) continue
    const changes = (side) =>
      new Map(
        [
          ...gitText(repository, 'diff-tree', '-r', base, side).matchAll(
            /^:100\d+ 100\d+ (\w+) (\w+) M\t(.+)$/gm,
          ),
        ].map(([, old, id, path]) => [path, [old, id]]),
      )
    const theirChanges = changes(theirs)
    for (const [path, [old, id]] of changes(ours)) {
      const ids = [old, id, theirChanges.get(path)?.[1]]
      if (ids[2] && new Set(ids).size === 3)
        yield ids.map((blob) => git(repository, ['cat-file', 'blob', blob]))
    }
  }
}

function* madeUpMerges() {
  const random = seeded(1)
  const sources = globSync(join(import.meta.dirname, '../../src/**/*.ts')).toSorted()
  for (let merge = 0; merge < MADE_UP_MERGES; merge++) {
    const lines = readFileSync(random.pick(sources), 'utf8').split(/(?<=\n)/)
    const edit = (from, side) =>
      from.toSpliced(
        random.below(from.length),
        random.below(3),
        ...Array.from({ length: random.below(3) }, () => `// ${side} ${random.below(1e6)}\n`),
      )
    yield [lines, edit(edit(lines, 'ours'), 'ours'), edit(edit(lines, 'theirs'), 'theirs')].map(
      (version) => Buffer.from(version.join('')),
    )
  }
}

/** The merges that come out clean, each in both directions. */
export function* casesOf(repository) {
  const folder = temporaryFolder('drift')
  for (const versions of repository ? realMerges(repository) : madeUpMerges()) {
    for (const [index, name] of ['base', 'ours', 'theirs'].entries())
      writeFileSync(join(folder, name), versions[index])
    const { status, stdout: merged } = tryGit(folder, [
      'merge-file',
      '-p',
      'ours',
      'base',
      'theirs',
    ])
    if (status !== 0) continue
    for (const [side, target] of [
      ['theirs', versions[1]],
      ['ours', versions[2]],
    ]) {
      const diff = tryGit(folder, ['diff', '--no-index', '-U3', 'base', side]).stdout
      if (diff.includes('\n@@'))
        yield {
          patch: Buffer.concat([
            Buffer.from('--- a/file\n+++ b/file'),
            diff.subarray(diff.indexOf('\n@@')),
          ]),
          base: versions[0],
          target,
          merged,
        }
    }
  }
}

export async function run(repositories) {
  const base = realpathSync(temporaryFolder('drift'))
  const root = join(base, 'project')
  const file = join(root, 'file')
  mkdirSync(root)
  const gitFolder = ['--git-dir', join(base, 'repository')]
  git(root, [...gitFolder, 'init', '-q'])
  git(root, [...gitFolder, 'config', 'core.bare', 'false'])
  // Each says whether it accepted the patch. "Already applied" is a refusal, unless the file is indeed the merged one.
  const appliers = {
    Linework: async ({ patch }, isMerged) => {
      const report = await applyPatchText(patch, { root, stateDir: join(base, 'state') })
      return report.ok
        ? report.skipped.length === 0
        : isMerged && report.conflicts[0].code === 'ALREADY_APPLIED'
    },
    'git apply': ({ patch }) => tryGit(root, ['apply', '--whitespace=nowarn'], patch).status === 0,
    'git apply --3way': ({ patch, base: old }) => {
      const id = git(root, [...gitFolder, 'hash-object', '-w', '--stdin'], old)
        .toString()
        .trim()
      const header = `diff --git a/file b/file\nindex ${id}..${'1'.repeat(40)} 100644\n`
      git(root, [...gitFolder, 'add', 'file'])
      const words = [...gitFolder, 'apply', '--3way', '--whitespace=nowarn']
      return tryGit(root, words, Buffer.concat([Buffer.from(header), patch])).status === 0
    },
  }
  const rows = []
  for (const repository of repositories.length > 0 ? repositories : [undefined]) {
    const tallies = Object.keys(appliers).map((name) => ({
      name,
      right: 0,
      wrong: 0,
      refused: 0,
      twice: 0,
    }))
    for (const drifted of casesOf(repository)) {
      const { target, merged } = drifted
      for (const tally of tallies) {
        writeFileSync(file, target)
        if (!(await appliers[tally.name](drifted, target.equals(merged)))) tally.refused++
        else if (readFileSync(file).equals(merged)) tally.right++
        else tally.wrong++
        writeFileSync(file, merged)
        await appliers[tally.name](drifted)
        if (!readFileSync(file).equals(merged)) tally.twice++
      }
    }
    for (const { name, right, wrong, refused, twice } of tallies) {
      const total = right + wrong + refused
      rows.push([
        repository ?? 'made up',
        name,
        ...[total, right, wrong, refused, twice].map(String),
        `${((100 * right) / total).toFixed(1)}%`,
      ])
    }
  }
  printTable(
    'Drifted patches that a three-way merge takes cleanly',
    ['merges', 'applier', 'patches', 'right', 'wrong', 'refused', 'applied twice', 'share right'],
    rows,
  )
}
