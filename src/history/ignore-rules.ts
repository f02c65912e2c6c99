/** Tells which paths git's ignore files match, as in gitignore(5). It runs no git for a path, which would cost more than most commands. */
import { existsSync, readFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { basename, dirname, join } from 'node:path'
import ignore, { type Ignore } from 'ignore'
import type { FileChange } from '../change/file-change.ts'
import { displayPath, isInside } from '../system/files/paths.ts'
import { findRepository, type Repository } from '../system/git/repository.ts'
import { gitSync } from '../system/git/run.ts'

/** Outside a repository, these folders count as ignored. */
const GENERATED_FOLDERS =
  `node_modules bower_components .venv venv __pycache__ .mypy_cache .pytest_cache .ruff_cache .tox
  .cache .gradle .next .nuxt .turbo .terraform dist build target coverage`.split(/\s+/)

interface Rules {
  /** The top of the repository, or else of the tree. All patterns start from here. */
  readonly base: string
  readonly repository: Repository | undefined
  readonly matcher: Ignore
}

/** The text of some `.gitignore` files, by real path. It is used in place of what is on disk. */
export type IgnoreTexts = ReadonlyMap<string, string>

/** The `.gitignore` files among `files`, as they were before the change. One that was not there is empty. */
export function ignoreTextsBefore(files: readonly Pick<FileChange, 'from' | 'to'>[]): IgnoreTexts {
  const texts = new Map<string, string>()
  for (const { from, to } of files) {
    if (to && basename(to.path) === '.gitignore' && !texts.has(to.path)) texts.set(to.path, '')
    if (from && basename(from.path) === '.gitignore')
      texts.set(from.path, from.content.bytes.toString())
  }
  return texts
}

const newMatcher = () =>
  ignore({ ignorecase: process.platform !== 'linux', allowRelativePaths: true })

/** It reads each ignore file once, so make a new one when they may have changed. Paths are real, and lie under `top`. */
export class IgnoreRules {
  readonly #top: string
  readonly #texts: IgnoreTexts | undefined
  readonly #byFolder = new Map<string, Rules>()

  constructor(top: string, texts?: IgnoreTexts) {
    this.#top = top
    this.#texts = texts
  }

  /** Also true for what lies in an ignored folder, and for a tracked file that a pattern fits. */
  matches(path: string, kind: 'file' | 'folder'): boolean {
    if (path === this.#top || !isInside(this.#top, path)) return false
    const { base, matcher } = this.#rulesIn(dirname(path))
    return matcher.ignores(displayPath(base, path) + (kind === 'folder' ? '/' : ''))
  }

  /** The innermost one whose rules hold for `path`. */
  repositoryOf(path: string): Repository | undefined {
    return this.#rulesIn(dirname(path)).repository
  }

  #rulesIn(folder: string): Rules {
    const known = this.#byFolder.get(folder)
    if (known) return known
    const isTop = folder === this.#top || existsSync(join(folder, '.git'))
    const outer = isTop ? rulesAtTop(folder) : this.#rulesIn(dirname(folder))
    const file = join(folder, '.gitignore')
    const own = patternsIn(file, this.#texts?.get(file))
    const prefix = displayPath(outer.base, folder)
    const matcher =
      own.length === 0
        ? outer.matcher
        : newMatcher()
            .add(outer.matcher)
            .add(prefix === '.' ? own : own.map((pattern) => startingFrom(prefix, pattern)))
    const rules = { ...outer, matcher }
    this.#byFolder.set(folder, rules)
    return rules
  }
}

function rulesAtTop(base: string): Rules {
  const repository = findRepository(base)
  if (repository?.top !== base) {
    const matcher = newMatcher().add(GENERATED_FOLDERS.map((name) => `${name}/`))
    return { base, repository: undefined, matcher }
  }
  const files = [userIgnoreFile(repository), join(repository.commonDirectory, 'info', 'exclude')]
  return { base, repository, matcher: newMatcher().add(files.flatMap((file) => patternsIn(file))) }
}

/** Asking takes a process, so the answer is kept for as long as this one lives. */
const userIgnoreFiles = new Map<string, string>()

function userIgnoreFile({ top }: Repository): string {
  const file =
    userIgnoreFiles.get(top) ??
    gitSync(top, ['config', '--path', 'core.excludesFile']) ??
    join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'git', 'ignore')
  userIgnoreFiles.set(top, file)
  return file
}

function patternsIn(file: string, text?: string): string[] {
  try {
    const lines = (text ?? readFileSync(file, 'utf8')).replace(/^\uFEFF/, '').split(/\r?\n/)
    return lines.filter((line) => line.trim() !== '' && !line.startsWith('#'))
  } catch {
    // Git, too, takes a file that it cannot read for an empty one.
    return []
  }
}

/** A pattern from the ignore file of `folder`, as it would be written at the top. One with an inner slash holds only right there. */
function startingFrom(folder: string, pattern: string): string {
  const sign = pattern.startsWith('!') ? '!' : ''
  const glob = pattern.slice(sign.length)
  const isAnchored = glob.trimEnd().slice(0, -1).includes('/')
  return `${sign}/${folder.replace(/[\\*?[]/g, '\\$&')}/${isAnchored ? glob.replace(/^\//, '') : `**/${glob}`}`
}
