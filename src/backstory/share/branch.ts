/** The files and lines of `TIP` or `BASE..TIP`, with the origins that the store has for them. */
import { join } from 'node:path'
import { LineworkError } from '../../errors.ts'
import { mainTopOf, type Repository } from '../../system/git/repository.ts'
import { git, type GitPlace, type ObjectReader } from '../../system/git/run.ts'
import { Content } from '../../text/content.ts'
import { blame, type BlamedLine } from '../git/blame.ts'
import { readCommit } from '../git/commits.ts'
import { isTrackable, MAX_TRACKED_BYTES, originOf } from '../lines/line-hashes.ts'
import { fileNamer, recordedNames } from '../lines/names.ts'
import { recordPending } from '../lines/pending.ts'
import { lineIdsOfPast } from '../lines/trace.ts'
import { memoize } from '../memoize.ts'
import { loadOrigin, type Asker } from '../prompts/origins.ts'
import type { Origin } from '../story.ts'
import type { BlamedFile } from './find.ts'

const MAX_NEW_FILES = 2000
const RECENT_COMMITS = '--max-count=1000'

export interface BranchSite {
  readonly asker: Asker
  readonly repository: Repository
  readonly objects: ObjectReader
  readonly signal: AbortSignal
  notify(note: string): void
}

export class Branch {
  readonly site: BranchSite
  readonly revisions: string
  readonly tip: string
  readonly #place: GitPlace
  /** The base, if there is one. */
  readonly #excluded: string[]
  readonly #nameOf = fileNamer({ isLocal: true })

  /** Three dots mean what two do, as in a pull request. An empty side is `HEAD`. */
  static async open(site: BranchSite, revisions: string): Promise<Branch> {
    const names = /^(.*?)\.{2,3}(.*)$/s.exec(revisions)?.slice(1) ?? [revisions]
    const shas: string[] = []
    for (const name of names.map((given) => given || 'HEAD')) {
      const commit = await site.objects.read(`${name}^{commit}`)
      if (!commit)
        throw new LineworkError(
          'NOT_FOUND',
          `"${name}" names no commit here. Give a commit or a range, such as main..HEAD.`,
        )
      shas.push(commit.sha)
    }
    return new Branch(site, revisions, shas)
  }

  private constructor(site: BranchSite, revisions: string, shas: readonly string[]) {
    this.site = site
    this.revisions = revisions
    this.tip = shas.at(-1)!
    this.#excluded = shas.slice(0, -1)
    this.#place = { top: site.repository.top, signal: site.signal }
  }

  /** With a base, the files that its commits changed. Without, those that the store may know. */
  async paths(): Promise<string[]> {
    const tree = await git(this.#place, ['ls-tree', '-r', '-z', '--name-only', this.tip])
    const present = tree.split('\0').filter(Boolean)
    const among = (paths: ReadonlySet<string>) => present.filter((path) => paths.has(path))
    const changed = async (...options: string[]) => {
      const words = [
        'log',
        '-z',
        '--format=',
        '--name-only',
        '--no-renames',
        '--root',
        '-c',
        ...options,
      ]
      const names = await git(this.#place, [
        ...words,
        ...this.#excluded.map((sha) => `^${sha}`),
        this.tip,
        '--',
      ])
      return new Set(names.split('\0').filter(Boolean))
    }
    if (this.#excluded.length > 0) return among(await changed())

    const names = new Set(await this.#inStore(() => recordedNames(this.site.asker.store)))
    const top = mainTopOf(this.site.repository)
    const recorded = present.filter((path) => names.has(join(top, path)))
    if (recorded.length === names.size) return recorded
    // A recorded file that is not in the commit may be there under a new name.
    const added = [...(await changed('--diff-filter=A', RECENT_COMMITS))].slice(0, MAX_NEW_FILES)
    return among(new Set([...recorded, ...added]))
  }

  /** Undefined for what can have no origins. */
  async read(path: string): Promise<Content | undefined> {
    const object = await this.site.objects.read(`${this.tip}:${path}`, MAX_TRACKED_BYTES)
    const content = object?.type === 'blob' ? new Content(object.bytes) : undefined
    return content && content.lineCount > 0 && isTrackable(content) ? content : undefined
  }

  /** The lines that the branch's commits wrote. Without a base, that is all of them. */
  async linesOf(path: string, content: Content): Promise<BlamedFile> {
    if (this.#excluded.length === 0) {
      const all = Array.from({ length: content.lineCount }, (_, line) => [line, undefined] as const)
      return {
        content,
        paths: [path],
        lines: new Map<number, BlamedLine | undefined>(all),
        commits: new Map(),
      }
    }
    const target = { head: this.tip, path, ranges: [], excluded: this.#excluded }
    const { lines, commits } = await blame(this.#place, target, ['-M', '--no-ignore-revs-file'])
    const read = await Promise.all(
      [...commits.keys()].map((sha) => readCommit(this.site.objects, sha)),
    )
    return {
      content,
      paths: [...new Set([path, ...Array.from(lines.values(), (line) => line.path)])],
      lines,
      commits: new Map(read.map((commit) => [commit.sha, commit])),
    }
  }

  /** By zero-based line. */
  async storedOrigins(path: string, content: Content): Promise<Map<number, Origin>> {
    const { asker } = this.site
    const origins = new Map<number, Origin>()
    const load = memoize((id: number) => loadOrigin(asker, id))
    await this.#inStore(() => {
      for (const [line, lineId] of lineIdsOfPast(
        asker.store,
        this.#named(path),
        content,
      ).entries()) {
        const origin = lineId === 0 ? undefined : load(originOf(lineId))
        if (origin) origins.set(line, origin)
      }
    })
    return origins
  }

  #named(path: string) {
    return this.#nameOf(join(this.site.repository.top, path))
  }

  /** Looking must not create a store. */
  async #inStore<Result>(work: () => Result): Promise<Result | undefined> {
    const {
      asker: { store },
      notify,
      signal,
    } = this.site
    if (!store.isOpen && !(await store.hasHistory())) return undefined
    const recorder = { store, files: { isLocal: true }, signal }
    return store.exclusive(() => recordPending(recorder, notify).then(work), notify, signal)
  }
}
