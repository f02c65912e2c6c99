/** One look at a work tree: brings the baseline up to date, and collects what differed. The caller holds the baseline. */
import { displayPath, isInside } from '../../system/files/paths.ts'
import { findRepository } from '../../system/git/repository.ts'
import type { MissedReason } from '../missed.ts'
import { joinName, splitName, type Baseline } from './baseline.ts'
import { namesBetween, readGitState, type GitState } from './git-state.ts'
import { Scan, wantNames, type ScanPlace } from './scan.ts'
import { Scope } from './scope.ts'
import { FOLDER, SKIPPED, UNSETTLED } from './stamp.ts'
import { takeIn, type Difference } from './take-in.ts'

export class Look {
  readonly differences = new Map<string, Difference>()
  readonly scan: Scan
  readonly scope: Scope
  readonly top: string
  readonly baseline: Baseline
  /** There was no baseline, so nothing is known of what changed. */
  readonly isFirst: boolean
  /** It has covered the whole tree, and not just some names. */
  isWhole = false
  readonly gitBefore: GitState | undefined
  gitAfter: GitState | undefined
  readonly #place: ScanPlace

  constructor(place: Omit<ScanPlace, 'scope'>) {
    this.top = place.top
    this.baseline = place.baseline
    this.scope = new Scope(place.top)
    this.#place = { ...place, scope: this.scope }
    this.scan = new Scan(this.#place)
    this.isFirst = !place.baseline.folder('')
    this.gitBefore = place.baseline.state.git
    this.gitAfter = this.gitBefore
  }

  /** Looks at these names, and all under them. */
  async atNames(names: Iterable<string>, isSilent = this.isFirst): Promise<void> {
    await this.scan.run(wantNames(names), isSilent)
    const commit = this.gitAfter?.head.commit
    const isQuiet =
      !isSilent &&
      commit === this.gitBefore?.head.commit &&
      this.gitAfter?.index === this.gitBefore?.index
    await takeIn(this.#place, this.scan, { commit, isQuiet }, this.differences)
  }

  /** Looks at the whole tree, of which only `touched` can have changed. */
  async atTree(touched: Iterable<string>): Promise<void> {
    const repository = findRepository(this.top)
    const before = this.gitBefore
    const after = repository?.top === this.top ? readGitState(repository, before) : undefined
    this.isWhole = true
    this.gitAfter = after
    this.baseline.state.git = after
    if (this.isFirst) return this.atNames([''])
    await this.atNames([...touched, ...(await this.#unsettleUncommitted())])
    const hasNewRules =
      before?.excludes !== after?.excludes ||
      this.differences.keys().some((name) => /(?:^|\/)\.git(?:ignore)?$/.test(name))
    if (hasNewRules) await this.#hideIgnored('')
    await this.#reveal(hasNewRules || before?.index !== after?.index)
  }

  /** Why a name is not looked at, if it lies in a skipped folder. */
  reasonAbove(name: string): MissedReason | undefined {
    const [folder] = splitName(name)
    if (folder === '' || this.baseline.folder(folder)) return undefined
    return this.baseline.file(folder)?.reason ?? this.reasonAbove(folder)
  }

  /** Adds the names to `differences` although they are as they were. That may be so because two changes cancel out. */
  include(names: readonly string[]): void {
    for (const name of names) {
      if (this.differences.has(name) || this.reasonAbove(name)) continue
      const file = this.baseline.file(name)
      this.differences.set(name, { before: file, after: file, status: undefined })
    }
  }

  /** The names of those real paths that lie in the tree. */
  namesOf(paths: readonly string[]): string[] {
    return paths
      .filter((path) => isInside(this.top, path))
      .map((path) => (path === this.top ? '' : displayPath(this.top, path)))
  }

  /** Git keeps a blob for sure only while HEAD has it. So the files that HEAD has let go of are read again, and copied. */
  async #unsettleUncommitted(): Promise<string[]> {
    const [from, to] = [this.gitBefore?.head.commit, this.gitAfter?.head.commit]
    if (from === to) return []
    const differing = await namesBetween(this.top, from, to)
    const names =
      differing?.filter((name) => this.baseline.file(name)?.blob) ?? this.baseline.namesInGit()
    for (const name of names) this.baseline.setStamp(name, UNSETTLED)
    return names
  }

  async #hideIgnored(folder: string): Promise<void> {
    for (const [own, stamp] of this.baseline.folder(folder)?.children ?? []) {
      if (stamp !== FOLDER) continue
      const name = joinName(folder, own)
      const reason = await this.scope.reasonToSkip(this.scan.pathOf(name))
      if (reason) this.scan.skip(name, reason, true)
      else await this.#hideIgnored(name)
    }
    if (folder === '') await this.atNames([], true)
  }

  /** Takes in the skipped folders that can now be looked into. Their files were there before, so they are not new. */
  async #reveal(mayBeUnignored: boolean): Promise<void> {
    const { baseline } = this
    const names = baseline.namesMissedFor('unreadable')
    if (this.scan.goneFolders.size > 0) names.push(...baseline.namesMissedFor('too-many'))
    for (const name of mayBeUnignored ? baseline.namesMissedFor('ignored-folder') : [])
      if (!(await this.scope.reasonToSkip(this.scan.pathOf(name)))) names.push(name)
    const skipped = names.filter((name) => {
      const [folder, own] = splitName(name)
      return baseline.folder(folder)?.children.get(own) === SKIPPED
    })
    for (const name of skipped) baseline.setStamp(name, UNSETTLED)
    if (skipped.length > 0) await this.atNames(skipped, true)
  }
}
