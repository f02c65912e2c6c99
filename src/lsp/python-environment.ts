/**
 * Lets pyright see a project's virtual environments. pyright learns its search path by running `python`, and ignores the
 * setting `extraPaths` where the project has a configuration file. But an environment's `python` is a program from the repository,
 * and so are its `.pth` files. So we read the environment ourselves, and give pyright a script that only prints the answer.
 */
import { hash, randomUUID } from 'node:crypto'
import {
  existsSync,
  globSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  statSync,
  writeFileSync,
} from 'node:fs'
import { dirname, join, resolve } from 'node:path'
import { systemCode } from '../errors.ts'
import { ancestorsOf, isInside } from '../system/files/paths.ts'

export interface PythonEnvironment {
  readonly prefix: string
  readonly path: readonly string[]
  /** Such as "3.12". */
  readonly version: string | undefined
  /** Changes when a package is installed or removed. */
  readonly stamp: string
}

const MAX_DEPTH = 3
const MAX_FOLDERS = 1000
const MAX_FILE_BYTES = 64 * 1024
const UNSEARCHED = /[\\/](?:\.[^\\/]*|node_modules|__pycache__)$/
const PACKAGES = ['lib/{python,pypy}3*/{site,dist}-packages', 'Lib/site-packages']

/** The packages of all environments under `root`, the highest first, and then of those beside the folders above it. */
export function findPythonEnvironment(
  root: string,
  outerFolder: string,
): PythonEnvironment | undefined {
  const above = [...ancestorsOf(root)].filter((folder) => isInside(outerFolder, folder))
  const folders = [...foldersUnder(root), ...above.flatMap(subfoldersOf)].filter(isEnvironment)
  const sites = folders.flatMap(packageFoldersOf)
  const [prefix] = folders
  if (prefix === undefined || sites.length === 0) return undefined
  return {
    prefix,
    path: [...new Set(sites.flatMap((site) => [site, ...editableInstallsOf(site)]))],
    version: /python(3\.\d+)[\\/][a-z]+-packages$/.exec(sites[0]!)?.[1],
    stamp: sites
      .map((site) => `${site} ${statSync(site, { throwIfNoEntry: false })?.mtimeMs}`)
      .join(),
  }
}

/** Writes the script under `stateFolder`, and gives pyright's settings. The paths are data in a file beside it, never a part of it. */
export function pythonSettings(
  { prefix, path, version }: PythonEnvironment,
  stateFolder: string,
): Record<string, object> {
  const files = {
    'path.json': JSON.stringify({ prefix, path }),
    'version.json': version ? `[${version.replace('.', ',')},0,"final",0]` : '[]',
    'python.cmd': '@type "%~dp0path.json"\r\n',
    python:
      '#!/bin/sh\ncase "$*" in\n*version_info*) cat "${0%/*}/version.json" ;;\n*) cat "${0%/*}/path.json" ;;\nesac\n',
  }
  const folder = join(stateFolder, 'python', hash('sha256', JSON.stringify(files)).slice(0, 16))
  mkdirSync(folder, { recursive: true, mode: 0o700 })
  for (const [name, text] of Object.entries(files)) {
    // Another process's pyright may be reading it.
    const temporary = join(folder, randomUUID())
    writeFileSync(temporary, text, { mode: 0o700 })
    renameSync(temporary, join(folder, name))
  }
  return {
    python: { pythonPath: join(folder, process.platform === 'win32' ? 'python.cmd' : 'python') },
  }
}

function isEnvironment(folder: string): boolean {
  return existsSync(join(folder, 'pyvenv.cfg')) || existsSync(join(folder, 'conda-meta'))
}

function foldersUnder(root: string): string[] {
  const levels = [subfoldersOf(root)]
  while (levels.length < MAX_DEPTH) {
    const parents = levels
      .at(-1)!
      .filter((folder) => !UNSEARCHED.test(folder) && !isEnvironment(folder))
    levels.push(parents.flatMap(subfoldersOf).slice(0, MAX_FOLDERS))
  }
  return levels.flat()
}

function subfoldersOf(folder: string): string[] {
  return unlessUnreadable(() => readdirSync(folder, { withFileTypes: true }))
    .filter((entry) => entry.isDirectory() || entry.isSymbolicLink())
    .map((entry) => join(folder, entry.name))
    .toSorted()
}

/** With those of the Python that it was made from, if it includes them. `home` is the folder of that program. */
function packageFoldersOf(environment: string): string[] {
  const config = linesOf(join(environment, 'pyvenv.cfg')).join('\n')
  const home = /^home\s*=\s*(.+)/m.exec(config)?.[1]
  const bases =
    home && /^include-system-site-packages\s*=\s*true/im.test(config) ? [home, dirname(home)] : []
  return [environment, ...bases].flatMap((cwd) =>
    globSync(PACKAGES, { cwd }).map((site) => join(cwd, site)),
  )
}

/** A line of a `.pth` file is a folder to search, unless it is a comment or code. */
function editableInstallsOf(site: string): string[] {
  return globSync('*.pth', { cwd: site })
    .flatMap((name) => linesOf(join(site, name)))
    .filter((line) => line !== '' && !/^(?:#|import\s)/.test(line))
    .map((line) => resolve(site, line))
}

function linesOf(path: string): string[] {
  return unlessUnreadable(() => {
    const status = statSync(path)
    return status.isFile() && status.size <= MAX_FILE_BYTES
      ? readFileSync(path, 'utf8').split('\n')
      : []
  }).map((line) => line.trim())
}

function unlessUnreadable<Item>(read: () => Item[]): Item[] {
  try {
    return read()
  } catch (error) {
    if (systemCode(error) === undefined) throw error
    return []
  }
}
