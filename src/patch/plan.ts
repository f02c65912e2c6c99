/** Turns a patch into a plan. Everything is checked in memory, and a refusal lists every conflict. */
import { LineworkError, type ErrorCode, type Place } from '../errors.ts'
import { yieldIfBusy } from '../event-loop.ts'
import type { Plan } from '../history/plan.ts'
import { MAX_FILE_BYTES, newFileMode, sameState } from '../system/files/port.ts'
import { LINK_MODE } from '../system/git/objects.ts'
import { EMPTY_CONTENT, type Content } from '../text/content.ts'
import type { Document } from '../text/document.ts'
import { composeMaps } from '../text/line-map.ts'
import { hasTextId } from './binary.ts'
import { PatchRefusal, type Conflict } from './conflicts.ts'
import { patchContent } from './content.ts'
import { fillsEmptyFile, pathOf, type FilePatch, type Patch } from './model.ts'
import { shorten } from './parse/parse.ts'
import type { PatchPaths } from './paths.ts'
import { dropPrefixes } from './prefixes.ts'
import { Tree, type TreeFile } from './tree.ts'

export interface PlanOptions {
  /** How many context lines may differ at each end of a hunk. */
  readonly fuzz: number
  /** Refuse a file that does not match its `index` line. */
  readonly strictSha?: boolean | undefined
  readonly signal: AbortSignal | undefined
  /** A file as text, if its encoding is known. */
  decode(path: string, content: Content): Promise<Document | undefined>
  /** Throws if the lines that a file gains were probably not meant. */
  checkAdded?(file: FilePatch, before: Content, after: Content): Promise<void>
}

export interface Skipped {
  readonly path: string
  readonly reason: string
}

export interface PlannedPatch {
  readonly plan: Plan
  readonly skipped: Skipped[]
  readonly notes: string[]
}

/** One file's part of a commit: the path that it leaves, and what it puts where. */
interface Move {
  readonly file: FilePatch
  readonly leaves?: string | undefined
  readonly arrives?: { readonly path: string; readonly state: TreeFile }
  /** For `uncopy`, the file that must remain. */
  readonly requires?: { readonly path: string; readonly content: Content }
}

export class Planner {
  readonly #paths: PatchPaths
  readonly #options: PlanOptions
  readonly #tree: Tree
  readonly #conflicts: Conflict[] = []
  /** How many of them are files that would also be missing if the patch had been applied. */
  #goneCount = 0
  readonly #places: Place[] = []
  #skipped: Skipped[] = []
  readonly #notes: string[] = []
  readonly #named = new Map<string, FilePatch>()
  /** The moves of the commit being read. They take effect together, so that two files can swap names. */
  #moves: Move[] = []
  readonly #left = new Set<string>()
  readonly #arrived = new Set<string>()
  /** Copies and binary data make much from a small patch. */
  #growth = 0

  constructor(paths: PatchPaths, options: PlanOptions) {
    this.#paths = paths
    this.#options = options
    this.#tree = new Tree(paths)
  }

  /** `skipped` is what the caller has left out of the patch already. */
  async plan(patch: Patch, skipped: Skipped[]): Promise<PlannedPatch> {
    this.#skipped = skipped
    for (const file of await dropPrefixes(patch, this.#paths, this.#notes)) {
      if (this.#moves[0]?.file.commit !== file.commit) await this.#endCommit()
      await this.#add(file).catch((error: unknown) => {
        if (error instanceof PatchRefusal)
          for (const one of error.conflicts) this.#conflicts.push(one)
        else if (error instanceof LineworkError) this.#refuse(file, error.message, error.code)
        else throw error
      })
      if (this.#growth > MAX_FILE_BYTES) {
        const message = `The patch would add over ${MAX_FILE_BYTES >> 20} MiB. Split it.`
        throw new LineworkError('TOO_LARGE', message)
      }
      await yieldIfBusy(this.#options.signal)
    }
    await this.#endCommit()
    // A path under a link reads as missing, so this comes before its other conflicts.
    for (const [path, file] of this.#named) {
      const problem = await this.#paths.linkProblem(path, this.#tree.kindAfter)
      if (problem) this.#conflicts.unshift(conflictIn(file, problem.message, problem.code))
    }

    const changes = this.#tree.changes()
    if (changes.isEmpty && this.#skipped.length === 0 && this.#conflicts.length === this.#goneCount)
      throw this.#nothingToDo()
    if (this.#conflicts.length > 0) throw new PatchRefusal(this.#conflicts, this.#places)
    const removed = changes.paths.filter((path) => !changes.endingAt(path))
    const pruneFolders = [...new Set(removed.flatMap((path) => this.#paths.foldersAbove(path)))]
    return { plan: { changes, pruneFolders }, skipped: this.#skipped, notes: shorten(this.#notes) }
  }

  /** Where missing files are the only sign that the patch was applied, its paths may be wrong instead. */
  #nothingToDo(): PatchRefusal {
    const [code, heading]: [ErrorCode, string] =
      this.#notes.length === 0 && this.#goneCount > 0
        ? ['NOT_FOUND', 'The patch may be already applied.']
        : ['ALREADY_APPLIED', 'The patch is already applied, or changes nothing.']
    const reasons = shorten([...this.#notes, ...this.#conflicts.map(({ message }) => message)])
    return new PatchRefusal([{ code, message: [heading, ...reasons].join('\n') }])
  }

  async #add(file: FilePatch): Promise<void> {
    const { action } = file
    const [from, to] = await this.#pathsOf(file)
    const name = this.#paths.nameOf(from)
    if (file.binary && !file.binary.forward) {
      const reason = 'binary, and the patch has no data for it: make it with git diff --binary'
      return void this.#skipped.push({ path: pathOf(file), reason })
    }
    if (await this.#followsEarlierMove(file, from, to)) await this.#endCommit()
    const source = action === 'create' ? undefined : await this.#tree.get(from)
    if (source) this.#checkSource(file, source)
    else if (action !== 'create' && !fillsEmptyFile(file)) {
      const isMoved = action === 'rename' && (await this.#tree.get(to))
      if (action === 'delete' || action === 'uncopy' || isMoved) this.#goneCount++
      const remedy = 'Check the path, and the folder that the patch starts from.'
      const problem =
        this.#paths.explainNotFound(from) ?? `does not exist, or is not a file. ${remedy}`
      return this.#refuse(file, `${name} ${problem}`, 'NOT_FOUND')
    }

    const before = source?.content ?? EMPTY_CONTENT
    const result = await this.#patch(file, from, source)
    if ('skip' in result) return void this.#skipped.push({ path: name, reason: result.skip })
    const { content, lineMap, encoding = source?.encoding } = result
    this.#growth += content.bytes.length - (action === 'copy' ? 0 : before.bytes.length)
    for (const note of result.notes) this.#notes.push(note)
    if (action === 'uncopy')
      return this.#move({ file, leaves: from, requires: { path: to, content } })
    if (action === 'delete') {
      const isKnown = file.hunks.length === 0 && hasTextId(before.bytes, file.oldId)
      if (file.withoutContent || isKnown || content.bytes.length === content.bomLength)
        return this.#move({ file, leaves: from })
      const problem = 'holds lines that the patch does not remove, so it is not deleted'
      return this.#refuse(file, `${name} ${problem}. Make the patch again.`)
    }

    await this.#options.checkAdded?.(file, before, content)
    const { kind, mode } = kindAndMode(file, source)
    if (kind === 'symlink' && (content.bytes.length === 0 || content.bytes.includes(0))) {
      const problem = 'would be a symlink with an empty target, or a NUL in it. Give it a target.'
      return this.#refuse(file, `${name} ${problem}`, 'PATCH_MALFORMED')
    }
    const continued = action === 'copy' ? undefined : source
    const earlier = continued?.origin
    const lines = earlier?.lineMap ? composeMaps(earlier.lineMap, lineMap) : lineMap
    const origin = earlier && { path: earlier.path, lineMap: lines }
    const state = { kind, mode, content, encoding, origin }
    this.#move({ file, leaves: continued && from, arrives: { path: to, state } })
  }

  async #patch(file: FilePatch, path: string, source: TreeFile | undefined) {
    const { fuzz, signal, decode } = this.#options
    const { content = EMPTY_CONTENT, origin } = source ?? {}
    const target = { name: this.#paths.nameOf(path), content, fuzz, signal }
    try {
      return await patchContent(file, {
        ...target,
        decode: () => decode(origin?.path ?? path, content),
      })
    } catch (error) {
      // Rows of a file that an earlier commit of the patch has changed are not on disk.
      if (error instanceof PatchRefusal && origin?.path === path && !origin.lineMap) {
        for (const { line, lines } of error.conflicts.flatMap(({ actual = [] }) => actual))
          this.#places.push({ path, from: line - 1, to: line - 1 + lines.length })
      }
      throw error
    }
  }

  async #pathsOf(file: FilePatch): Promise<[string, string]> {
    const { action, oldPath, newPath } = file
    const resolve = async (name: string, mustExist: boolean) => {
      const given = this.#paths.resolve(name)
      const isThere = (await this.#tree.get(given)) || this.#arrived.has(given)
      const path = mustExist && !isThere ? this.#paths.asOnDisk(given) : given
      await this.#tree.get(path)
      this.#named.set(path, file)
      return path
    }
    const to = await resolve(newPath, !['create', 'rename', 'copy'].includes(action))
    if (oldPath === newPath || action === 'create') return [to, to]
    if (action !== 'edit') return [await resolve(oldPath, true), to]
    if (await this.#tree.get(to)) return [to, to]
    const from = await resolve(oldPath, true)
    if (!this.#arrived.has(from) && !(await this.#tree.get(from))) return [to, to]
    this.#notes.push(`${oldPath} keeps its name: a move to ${newPath} needs "rename" lines.`)
    return [from, from]
  }

  /** Diffs that were joined with nothing between them still come one after the other. */
  async #followsEarlierMove({ action }: FilePatch, from: string, to: string): Promise<boolean> {
    if (action !== 'delete' && action !== 'uncopy' && this.#arrived.has(to)) return true
    if (action === 'create') return false
    if (action !== 'copy' && this.#left.has(from)) return true
    return this.#arrived.has(from) && !(await this.#tree.get(from))
  }

  #checkSource({ oldPath, oldMode, oldId, hunks, binary }: FilePatch, source: TreeFile): void {
    const refuse = (problem: string) =>
      new LineworkError('PATCH_CONFLICT', `${oldPath} ${problem}.`)
    const expectsFile = oldMode !== LINK_MODE && (hunks.length > 0 || binary || oldMode)
    if (source.kind === 'symlink' && expectsFile)
      throw refuse('is a symlink, which a patch does not follow. Name the file that it points to')
    if (source.kind === 'file' && oldMode === LINK_MODE)
      throw refuse('is a regular file, but the patch expects a symlink. Make the patch again')
    if (this.#options.strictSha && oldId !== undefined && !hasTextId(source.content.bytes, oldId)) {
      const remedy = 'Make the patch again, or turn the strict check off'
      throw refuse(`is not the version ${oldId} that its index line names. ${remedy}`)
    }
  }

  #refuse(file: FilePatch, message: string, code: ErrorCode = 'PATCH_CONFLICT'): void {
    this.#conflicts.push(conflictIn(file, message, code))
  }

  #move(move: Move): void {
    this.#moves.push(move)
    if (move.leaves) this.#left.add(move.leaves)
    if (move.arrives) this.#arrived.add(move.arrives.path)
  }

  async #endCommit(): Promise<void> {
    const tree = this.#tree
    for (const { leaves } of this.#moves) if (leaves) tree.set(leaves, undefined)
    for (const { file, leaves, arrives } of this.#moves) {
      if (!arrives) continue
      const existing = await tree.get(arrives.path)
      const say = (words: string) => `${this.#paths.nameOf(arrives.path)} ${words}.`
      if (!existing) tree.set(arrives.path, arrives.state)
      else if (!leaves && sameState({ ...existing, mode: 0 }, { ...arrives.state, mode: 0 }))
        this.#notes.push(say('is already there'))
      else this.#refuse(file, say('already exists. Change that file, or delete it first'))
    }
    for (const { file, requires } of this.#moves) {
      if (!requires || (await tree.get(requires.path))?.content.equals(requires.content)) continue
      this.#refuse(
        file,
        `${file.oldPath} is no longer a copy of ${file.newPath}. Delete it by hand.`,
      )
    }
    this.#moves = []
    this.#left.clear()
    this.#arrived.clear()
  }
}

function conflictIn(file: FilePatch, message: string, code: ErrorCode): Conflict {
  return { code, message, path: pathOf(file), patchLine: file.patchLine }
}

/** Git records only whether a file is executable. The other bits stay the file's own, or follow the umask. */
function kindAndMode(file: FilePatch, source?: TreeFile): Pick<TreeFile, 'kind' | 'mode'> {
  const { oldMode, newMode } = file
  if (source && (newMode === undefined || newMode === oldMode)) return source
  if (newMode === LINK_MODE) return { kind: 'symlink', mode: 0 }
  const isExecutable = (Number.parseInt(newMode ?? '0', 8) & 0o100) !== 0
  if (source?.kind !== 'file') return { kind: 'file', mode: newFileMode(isExecutable) }
  const whereReadable = 0o100 | ((source.mode & 0o044) >> 2)
  return { kind: 'file', mode: isExecutable ? source.mode | whereReadable : source.mode & ~0o111 }
}
