/** The one rule for which files a search takes in: hidden ones too, but not those that are ignored, secret or in `.git`. */
import { existsSync, readdirSync } from 'node:fs'
import { homedir } from 'node:os'
import { dirname, join, relative, resolve, sep } from 'node:path'
import { ancestorsOf, displayPath, isInside, statIfPresent } from '../system/files/paths.ts'
import { isSecretFile } from '../system/files/secrets.ts'
import { findRepository } from '../system/git/repository.ts'
import { escapeRegExp } from '../text/words.ts'
import { parseInclude, type Include } from './include.ts'
import { runRipgrep } from './ripgrep.ts'
import { Skipped } from './skipped.ts'

const VERSION_CONTROL_FOLDERS = '{.git,.hg,.svn,.jj,.bzr}'
/** More would not fit on Windows' command line. */
const MAX_PATHS_IN_A_RUN = 130

export interface Place {
  readonly root: string
  /** An absolute file or folder. By default the root. */
  readonly scope?: string | undefined
  /** Globs, from the root or from the scope. */
  readonly include?: string | undefined
  /** Without their dots. By default, files of any name. */
  readonly extensions?: readonly string[] | undefined
  readonly signal: AbortSignal | undefined
}

/** A glob may start with the root, as an absolute path does. On Windows that has either slash, and any case. */
function rootPattern(root: string): RegExp {
  const names = (root + sep).split(sep).map(escapeRegExp)
  return sep === '/' ? new RegExp(names.join('/'), 'g') : new RegExp(names.join('[\\\\/]'), 'gi')
}

/** Runs ripgrep over one place, and collects what was left out. */
export class Walk {
  readonly skipped: Skipped
  readonly #place: Place
  readonly #scope: string
  readonly #include: Include | undefined
  /** Where ripgrep runs. The scope may be on another drive than the root. */
  readonly #folder: string
  readonly #flags: string[]

  private constructor(place: Place, include: Include | undefined) {
    const { root, scope = root } = place
    const isFolder = statIfPresent(scope)?.isDirectory()
    const scopeFolder = isFolder ? scope : dirname(scope)
    this.skipped = new Skipped(root)
    this.#place = place
    this.#scope = scope
    this.#include = include
    this.#folder = isInside(root, scope) ? root : scopeFolder
    this.#flags = isFolder
      ? [
          '--hidden',
          `--glob=!${VERSION_CONTROL_FOLDERS}`,
          ...ignoreFlags(this.#folder, scope),
          ...this.#nameFlags(),
          ...this.#pruneFlags(),
        ]
      : []
  }

  static async of(place: Place): Promise<Walk> {
    const include = place.include?.replace(rootPattern(place.root), '/').trim()
    return new Walk(place, include ? await parseInclude(include) : undefined)
  }

  /** Searches the place, or only `files`, which are absolute. `onOutput` returns false to stop early. */
  async run(
    flags: readonly string[],
    onOutput: (text: string) => boolean | void,
    files?: readonly string[],
  ): Promise<void> {
    const paths = (files ?? [this.#scope]).map((path) => `.${sep}${relative(this.#folder, path)}`)
    for (let from = 0; from < paths.length; from += MAX_PATHS_IN_A_RUN) {
      const unreadable = await runRipgrep(
        [
          ...(files ? [] : this.#flags),
          ...flags,
          '--',
          ...paths.slice(from, from + MAX_PATHS_IN_A_RUN),
        ],
        { cwd: this.#folder, signal: this.#place.signal },
        onOutput,
      )
      this.skipped.unreadable ??= unreadable
    }
  }

  /** The absolute paths of the files that ripgrep lists with these flags, and that the search takes in. */
  async list(flags: readonly string[]): Promise<string[]> {
    let output = ''
    await this.run(['--null', ...flags], (chunk) => void (output += chunk))
    return output
      .split('\0')
      .slice(0, -1)
      .flatMap((name) => this.take(name) ?? [])
      .toSorted()
  }

  /** For a search with no hit: a note if `include` is why. That a folder has no file of some type goes without saying. */
  async explainEmpty(): Promise<string[]> {
    const { include = '' } = this.#place
    if (!this.#include || /^\*\.\w+$/.test(include)) return []
    const paths = await this.list(['--files'])
    return paths.length > 0
      ? []
      : [
          '`include` fits no file, ignored ones aside. To search an ignored folder, give it as `path`.',
        ]
  }

  /** The absolute path for a name that ripgrep printed. Undefined for a file that the search leaves out. */
  take(printed: string): string | undefined {
    const path = resolve(this.#folder, printed)
    if (path === this.#scope) return path
    const include = this.#include
    const { extensions, root } = this.#place
    if (extensions?.length && !extensions.some((extension) => path.endsWith(`.${extension}`)))
      return undefined
    const names = include ? [displayPath(root, path), displayPath(this.#scope, path)] : []
    if (
      include &&
      (!names.some((name) => include.wants(name)) || names.some((name) => include.excludes(name)))
    )
      return undefined
    if (!isSecretFile(printed) || names.some((name) => include?.namesSecret(name))) return path
    this.skipped.add(path, 'may hold secrets; name it to search it')
    return undefined
  }

  /** ripgrep's own `--glob` would bring back ignored files, so names become a file type. `take` checks the rest. */
  #nameFlags(): string[] {
    const { extensions = [] } = this.#place
    const names =
      extensions.length > 0 ? extensions.map((extension) => `*.${extension}`) : this.#include?.names
    return names?.length
      ? [...names.map((name) => `--type-add=wanted:${name}`), '--type=wanted']
      : []
  }

  /** Keeps ripgrep out of the folders that cannot hold a wanted file: for `docs/*.md`, all but `docs`. */
  #pruneFlags(): string[] {
    const wanted = this.#include?.folders.flatMap((folder) => [
      join(this.#place.root, folder),
      join(this.#scope, folder),
    ])
    if (!wanted) return []
    return foldersBeside(wanted, this.#scope)
      .slice(0, MAX_PATHS_IN_A_RUN)
      .map(
        (folder) => `--glob=!/${displayPath(this.#folder, folder).replace(/[^\w/.-]/gu, '\\$&')}/`,
      )
  }
}

/** The folders under `folder` that neither hold one of `wanted` nor lie in one. */
function foldersBeside(wanted: readonly string[], folder: string): string[] {
  if (wanted.some((path) => isInside(path, folder))) return []
  return readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isDirectory())
    .map((entry) => join(folder, entry.name))
    .flatMap((child) =>
      wanted.some((path) => isInside(child, path)) ? foldersBeside(wanted, child) : [child],
    )
}

/**
 * In a repository, ripgrep reads ignore files as git does: up to its top. Elsewhere they count up to `top`, since one further
 * up, such as `*` in a home folder, was not written for this project. That holds also if the home folder is a repository.
 */
function ignoreFlags(top: string, scope: string): string[] {
  const repository = findRepository(scope)
  if (repository && (repository.top !== homedir() || top === repository.top)) return []
  const above = [...ancestorsOf(scope)]
    .filter((folder) => isInside(top, folder))
    .toReversed()
    .flatMap((folder) => ['.gitignore', '.ignore', '.rgignore'].map((name) => join(folder, name)))
    .filter((file) => existsSync(file))
  return ['--no-require-git', '--no-ignore-parent', ...above.map((file) => `--ignore-file=${file}`)]
}
