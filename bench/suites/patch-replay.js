// Replays consecutive commits as patches, holds each result to git's own tree, and then undoes them all.
// Arguments: git repositories; with none, a made-up history.
import { createHash } from 'node:crypto'
import {
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
} from 'node:fs'
import { join } from 'node:path'
import { temporaryFolder } from '../../harness/driver/home.js'
import { applyPatchText, applyUndo } from '../../src/hosts/library/patch.ts'
import { git, gitText, repositoryFor } from '../../test/patch/git.js'
import { changedTree, randomTree, writeTree } from '../../test/patch/trees.js'
import { seeded } from '../../test/support/random.js'
import { printTable } from '../measure.js'

const MAX_COMMITS = Number(process.env.BENCH_COMMITS ?? 300)
const MADE_UP_COMMITS = 100
const EMPTY_TREE = '4b825dc642cb6eb9a060e54bf8d69288fbee4904'

function newFolder() {
  const base = realpathSync(temporaryFolder('replay'))
  mkdirSync(join(base, 'project'))
  return { base, root: join(base, 'project') }
}

function madeUpHistory() {
  const folder = newFolder()
  const repository = repositoryFor(folder)
  const random = seeded(1)
  for (
    let commit = 0, tree = randomTree(random);
    commit < MADE_UP_COMMITS;
    commit++, tree = changedTree(random, tree)
  ) {
    writeTree(folder.root, tree)
    repository.commit()
  }
  return join(folder.base, 'repository')
}

/** Each file as `git ls-tree` prints it, and each empty folder, of which git has none. A file is hashed again once it has been replaced. */
function listFiles(root, hashes, prefix = '') {
  const names = readdirSync(join(root, prefix))
  if (names.length === 0 && prefix) return [`empty folder ${prefix}`]
  return names.flatMap((name) => {
    const path = join(root, prefix, name)
    const status = lstatSync(path, { bigint: true })
    if (status.isDirectory()) return listFiles(root, hashes, `${prefix}${name}/`)
    const version = `${status.ino}:${status.ctimeNs}:${path}`
    if (!hashes.has(version)) {
      const bytes = status.isFile() ? readFileSync(path) : readlinkSync(path, 'buffer')
      hashes.set(
        version,
        createHash('sha1').update(`blob ${bytes.length}\0`).update(bytes).digest('hex'),
      )
    }
    return `${!status.isFile() ? '120000' : status.mode & 0o100n ? '100755' : '100644'} blob ${hashes.get(version)}\t${prefix}${name}`
  })
}

async function replay(repository) {
  const { base, root } = newFolder()
  const options = { root, stateDir: join(base, 'state') }
  const commits = [
    EMPTY_TREE,
    ...gitText(
      repository,
      'rev-list',
      '--first-parent',
      '--reverse',
      `-${MAX_COMMITS + 1}`,
      'HEAD',
    ).split('\n'),
  ]
  const hashes = new Map()
  const check = (report, commit) => {
    const expected = git(repository, ['ls-tree', '-r', '-z', commit])
      .toString()
      .split('\0')
      .filter((entry) => entry.includes(' blob '))
    if (!report.ok || report.skipped.length > 0)
      throw new Error(
        `${repository} at ${commit}: ${JSON.stringify([report.conflicts, report.skipped])}`,
      )
    if (listFiles(root, hashes).sort().join('\0') !== expected.sort().join('\0'))
      throw new Error(`${repository} at ${commit}: the tree is not git's.`)
  }
  const applied = []
  let files = 0
  for (const [index, commit] of commits.slice(1).entries()) {
    const patch = git(repository, [
      'diff',
      '--binary',
      '-M',
      '-C',
      '--no-ext-diff',
      '--no-textconv',
      '--ignore-submodules',
      commits[index],
      commit,
    ])
    if (patch.length === 0) continue
    const undoFile = join(base, `undo-${index}.json`)
    const report = await applyPatchText(patch, { ...options, undoFile })
    check(report, commit)
    applied.push({ undoFile, parent: commits[index] })
    if (index > 0) files += report.files.length
  }
  // With a store of its own, the undo can lean on nothing but its file.
  for (const { undoFile, parent } of applied.toReversed())
    check(await applyUndo(undoFile, { root, stateDir: join(base, 'other-state') }), parent)
  return [applied.length - 1, files].map(String)
}

export async function run(repositories) {
  const rows = []
  for (const repository of repositories.length > 0 ? repositories : [undefined])
    rows.push([repository ?? 'made up', ...(await replay(repository ?? madeUpHistory()))])
  printTable(
    "Commits that replayed to git's own trees and undid to the byte; any other stops the run",
    ['history', 'commits', 'files changed'],
    rows,
  )
}
