/** Turns a patch into a plan. Everything is checked in memory, and a refusal lists every conflict. */
import { LineworkError, type ErrorCode, type Place } from '../errors.ts'
import { yieldIfBusy } from '../event-loop.ts'
import type { Plan } from '../history/plan.ts'
import { MAX_FILE_BYTES, newFileMode, sameState } from '../system/files/port.ts'
import { EMPTY_CONTENT, type Content } from '../text/content.ts'
import type { Document } from '../text/document.ts'
import { composeMaps } from '../text/line-map.ts'
import { hasBlobId } from './binary.ts'
import { PatchRefusal, type Conflict } from './conflicts.ts'
import { patchContent } from './content.ts'
import { LINK_MODE, pathOf, type FilePatch, type Patch } from './model.ts'
import { shorten } from './parse/parse.ts'
import type { PatchPaths } from './paths.ts'
import { Tree, type TreeFile } from './tree.ts'

export interface PlanOptions {
  /** How many context lines may differ at each end of a hunk. */
  readonly fuzz: number
  /** Refuse a file that does not match its `index` line. */
  readonly strictSha?: boolean | undefined
  readonly signal: AbortSignal | undefined
  /** A file as text, if its encoding is known. */
  decode(path: string, content: Content): Promise<Document | undefined>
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
  readonly arrives?: { readonly path: string; readonly state: TreeFile } | undefined
  /** For `uncopy`, the file that must remain. */
  readonly requires?: { readonly path: string; readonly content: Content } | undefined
}

export function planPatch(
  patch: Patch,
  paths: PatchPaths,
  options: PlanOptions,
): Promise<PlannedPatch> {
  return new Planner(paths, options).plan(patch)
}

class Planner {
  readonly #paths: PatchPaths
  readonly #options: PlanOptions
  readonly #tree: Tree
  readonly #conflicts: Conflict[] = []
  /** Files that are missing as they would be if the patch had been applied. That may also be a wrong path. */
  readonly #gone = new Set<Conflict>()
  readonly #places: Place[] = []
  readonly #skipped: Skipped[] = []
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

  async plan(patch: Patch): Promise<PlannedPatch> {
    for (const file of patch.files) {
      if (this.#moves[0]?.file.commit !== file.commit) await this.#settle()
      try {
        await this.#add(file)
      } catch (error) {
        if (!(error instanceof LineworkError)) throw error
        this.#refuse(file, error.code, error.message)
      }
      if (this.#growth > MAX_FILE_BYTES)
        throw new LineworkError(
          'TOO_LARGE',
          `The patch would add over ${MAX_FILE_BYTES >> 20} MiB. Split it.`,
        )
      await yieldIfBusy(this.#options.signal)
    }
    await this.#settle()
    // A path under a link reads as missing, so its other conflicts would only mislead.
    for (const [path, file] of this.#named) {
      const problem = await this.#paths.linkProblem(path, this.#tree.kindAfter)
      if (problem)
        this.#conflicts.unshift({
          code: problem.code,
          message: problem.message,
          path: pathOf(file),
          patchLine: file.patchLine,
        })
    }

    const changes = this.#tree.changes()
    if (
      changes.isEmpty &&
      this.#skipped.length === 0 &&
      this.#conflicts.every((conflict) => this.#gone.has(conflict))
    ) {
      const reasons = shorten([
        ...this.#notes,
        ...this.#conflicts.map((conflict) => conflict.message),
      ])
      const code =
        this.#notes.length === 0 && this.#conflicts.length > 0 ? 'NOT_FOUND' : 'ALREADY_APPLIED'
      const verdict =
        code === 'NOT_FOUND'
          ? 'The patch may be already applied.'
          : 'The patch is already applied, or changes nothing.'
      throw new PatchRefusal([{ code, message: [verdict, ...reasons].join('\n') }])
    }
    if (this.#conflicts.length > 0) throw new PatchRefusal(this.#conflicts, this.#places)
    const pruneFolders = [
      ...new Set(
        changes.paths.flatMap((path) =>
          changes.endingAt(path) ? [] : this.#paths.foldersAbove(path),
        ),
      ),
    ]
    return { plan: { changes, pruneFolders }, skipped: this.#skipped, notes: shorten(this.#notes) }
  }

  async #add(file: FilePatch): Promise<void> {
    const [from, to] = await this.#pathsOf(file)
    if (file.binary && !file.binary.forward) {
      return void this.#skipped.push({
        path: pathOf(file),
        reason: 'binary, and the patch has no data for it: make it with git diff --binary',
      })
    }
    if (await this.#followsEarlierMove(file, from, to)) await this.#settle()
    const standing = await this.#tree.get(from)
    const fillsEmptyFile =
      file.hunks.length === 1 &&
      file.hunks[0]!.oldStart === 0 &&
      file.hunks[0]!.rows.every((row) => row[0] === '+')
    const creates =
      file.action === 'create' ||
      (file.action === 'edit' && !standing && fillsEmptyFile && file.oldId === undefined)
    const source = creates ? undefined : standing
    if (!creates && !source) return this.#refuseMissing(file, from, to)
    if (source) this.#checkSource(file, source)

    const content = source?.content ?? EMPTY_CONTENT
    const name = this.#paths.nameOf(from)
    const outcome = await patchContent(
      file,
      { name, content, decode: () => this.#options.decode(source?.origin?.path ?? from, content) },
      this.#options.fuzz,
    )
    if (outcome.kind === 'skipped')
      return void this.#skipped.push({ path: name, reason: outcome.reason })
    if (outcome.kind === 'failed') {
      for (const conflict of outcome.conflicts) this.#conflicts.push(conflict)
      // Rows of a file that an earlier commit of the patch has changed are not on disk.
      const shown =
        source?.origin?.path === from && !source.origin.lineMap
          ? outcome.conflicts.flatMap((conflict) => conflict.actual ?? [])
          : []
      for (const { line, lines } of shown)
        this.#places.push({ path: from, from: line - 1, to: line - 1 + lines.length })
      return
    }
    const { revision } = outcome
    this.#growth +=
      revision.content.bytes.length - (file.action === 'copy' ? 0 : content.bytes.length)
    for (const note of outcome.notes) this.#notes.push(note)
    if (file.action === 'edit' && from !== this.#paths.resolve(file.newPath)) {
      this.#notes.push(
        `${name} keeps its name: only "rename from" and "rename to" lines would move it to ${file.newPath}.`,
      )
    }
    if (file.action === 'uncopy')
      return this.#move({ file, leaves: from, requires: { path: to, content: revision.content } })
    if (file.action === 'delete') {
      const isAccountedFor =
        file.withoutContent ||
        revision.content.bytes.length === revision.content.bomLength ||
        (file.hunks.length === 0 && hasBlobId(content.bytes, file.oldId))
      if (!isAccountedFor) {
        throw new LineworkError(
          'PATCH_CONFLICT',
          `${name} holds lines that the patch does not remove, so it is not deleted. Make the patch again.`,
        )
      }
      return this.#move({ file, leaves: from })
    }
    const origin = file.action === 'copy' ? undefined : source?.origin
    const state: TreeFile = {
      ...kindAndMode(file, source),
      content: revision.content,
      encoding: outcome.encoding ?? source?.encoding,
      origin: origin && {
        path: origin.path,
        lineMap: origin.lineMap ? composeMaps(origin.lineMap, revision.lineMap) : revision.lineMap,
      },
    }
    if (
      state.kind === 'symlink' &&
      (state.content.bytes.length === 0 || state.content.bytes.includes(0))
    ) {
      throw new LineworkError(
        'PATCH_MALFORMED',
        `${name} would be a symlink with an empty target, or a NUL in it. Give it a target.`,
      )
    }
    this.#move({
      file,
      leaves: source && file.action !== 'copy' ? from : undefined,
      arrives: { path: to, state },
    })
  }

  async #pathsOf(file: FilePatch): Promise<[string, string]> {
    const resolve = async (name: string) => {
      const path = this.#paths.resolve(name)
      await this.#tree.get(path)
      this.#named.set(path, file)
      return path
    }
    const to = await resolve(file.newPath)
    if (file.oldPath === file.newPath) return [to, to]
    if (file.action === 'create' || (file.action === 'edit' && (await this.#tree.get(to))))
      return [to, to]
    const from = await resolve(file.oldPath)
    return [from, file.action === 'edit' ? from : to]
  }

  /** Diffs that were joined with nothing between them still come one after the other. */
  async #followsEarlierMove({ action }: FilePatch, from: string, to: string): Promise<boolean> {
    if (action !== 'delete' && action !== 'uncopy' && this.#arrived.has(to)) return true
    if (action === 'create') return false
    return (
      (action !== 'copy' && this.#left.has(from)) ||
      (this.#arrived.has(from) && !(await this.#tree.get(from)))
    )
  }

  #checkSource(file: FilePatch, source: TreeFile): void {
    const refuse = (problem: string) =>
      new LineworkError('PATCH_CONFLICT', `${file.oldPath} ${problem}.`)
    const quotesContent = file.hunks.length > 0 || file.binary !== undefined
    if (
      source.kind === 'symlink' &&
      file.oldMode !== LINK_MODE &&
      (quotesContent || file.oldMode)
    ) {
      throw refuse(
        'is a symlink, and a patch does not pass through one. Name the file that it points to',
      )
    }
    if (source.kind === 'file' && file.oldMode === LINK_MODE)
      throw refuse('is a regular file, but the patch expects a symlink. Make the patch again')
    if (
      this.#options.strictSha &&
      file.oldId !== undefined &&
      !hasBlobId(source.content.bytes, file.oldId)
    ) {
      throw refuse(
        `is not the version ${file.oldId} that its index line names. Make the patch again, or turn the strict check off`,
      )
    }
  }

  async #refuseMissing(file: FilePatch, from: string, to: string): Promise<void> {
    const conflict = this.#refuse(
      file,
      'NOT_FOUND',
      `${this.#paths.nameOf(from)} does not exist, or is not a file. Check the path, and the folder that the patch starts from.`,
    )
    if (
      file.action === 'delete' ||
      file.action === 'uncopy' ||
      (file.action === 'rename' && (await this.#tree.get(to)))
    )
      this.#gone.add(conflict)
  }

  #refuse(file: FilePatch, code: ErrorCode, message: string): Conflict {
    this.#conflicts.push({ code, message, path: pathOf(file), patchLine: file.patchLine })
    return this.#conflicts.at(-1)!
  }

  #move(move: Move): void {
    this.#moves.push(move)
    if (move.leaves) this.#left.add(move.leaves)
    if (move.arrives) this.#arrived.add(move.arrives.path)
  }

  async #settle(): Promise<void> {
    const tree = this.#tree
    for (const { leaves } of this.#moves) if (leaves) tree.set(leaves, undefined)
    for (const { file, leaves, arrives } of this.#moves) {
      if (!arrives) continue
      const standing = await tree.get(arrives.path)
      const name = this.#paths.nameOf(arrives.path)
      if (!standing) tree.set(arrives.path, arrives.state)
      else if (!leaves && sameState({ ...standing, mode: 0 }, { ...arrives.state, mode: 0 }))
        this.#notes.push(`${name} is already there.`)
      else
        this.#refuse(
          file,
          'PATCH_CONFLICT',
          `${name} already exists, and the patch would overwrite it. Change that file, or delete it first.`,
        )
    }
    for (const { file, requires } of this.#moves) {
      if (requires && !(await tree.get(requires.path))?.content.equals(requires.content)) {
        this.#refuse(
          file,
          'PATCH_CONFLICT',
          `${file.oldPath} is no longer a copy of ${file.newPath}, so it is not deleted. Delete it by hand.`,
        )
      }
    }
    this.#moves = []
    this.#left.clear()
    this.#arrived.clear()
  }
}

/** Git records only whether a file is executable. The other bits stay the file's own, or follow the umask. */
function kindAndMode(
  { oldMode, newMode }: FilePatch,
  source: TreeFile | undefined,
): Pick<TreeFile, 'kind' | 'mode'> {
  if (source && (newMode === undefined || newMode === oldMode))
    return { kind: source.kind, mode: source.mode }
  if (newMode === LINK_MODE) return { kind: 'symlink', mode: 0 }
  const isExecutable = (Number.parseInt(newMode ?? '0', 8) & 0o100) !== 0
  if (source?.kind !== 'file') return { kind: 'file', mode: newFileMode(isExecutable) }
  return {
    kind: 'file',
    mode: isExecutable ? source.mode | 0o100 | ((source.mode & 0o044) >> 2) : source.mode & ~0o111,
  }
}
