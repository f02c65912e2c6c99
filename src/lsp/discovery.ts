/** Where a server's program is, and which folder is its project. */
import { accessSync, constants, existsSync } from 'node:fs'
import { homedir } from 'node:os'
import { delimiter, isAbsolute, join } from 'node:path'
import { ancestorsOf, isInside, realPath } from '../system/files/paths.ts'
import { findRepository } from '../system/git/repository.ts'
import { findProgram } from '../system/process/start.ts'
import type { ServerKind } from './catalog.ts'

const PACKAGE_PROGRAMS = /[\\/]node_modules[\\/]\.bin[\\/]?$/i
const SECRET_NAME = /KEY|PASSWORD|SECRET|TOKEN|^DSH_/i

export function remedyFor({ name, commands, install }: ServerKind): string {
  const program = commands[0]![0]!
  if (isAbsolute(program))
    return `${program} is not a program. Fix the setting lsp.servers.${name}.`
  return `${program} is not on PATH outside the project. ${install ? `Install it (${install}), or give` : 'Give'} its full path in the setting lsp.servers.${name}.`
}

/** A full path in the settings is the user's own choice, and is taken wherever it leads. */
export function findCommand(kind: ServerKind, root: string): string[] | undefined {
  const isSupplied = suppliedBy(root)
  const folders = searchPath(isSupplied)
  for (const [program = '', ...words] of kind.commands) {
    const found = isAbsolute(program)
      ? findProgram(program)
      : folders
          .map((folder) => findProgram(program, [folder]))
          .find((path) => path && !isSupplied(path))
    if (found) return [found, ...words]
  }
  return undefined
}

/** A server looks up programs too, such as `node` or `go`, and can run a project's code, which gets no credentials. */
export function serverEnvironment(root: string): NodeJS.ProcessEnv {
  const kept = Object.entries(process.env).filter(
    ([name]) => !SECRET_NAME.test(name) && name.toUpperCase() !== 'PATH',
  )
  return { ...Object.fromEntries(kept), PATH: searchPath(suppliedBy(root)).join(delimiter) }
}

/** The top of the repository around `root`. A home folder kept in git is no project. */
export function outerFolderOf(root: string): string {
  const top = findRepository(root)?.top
  return top === undefined || holdsHome(top) ? root : top
}

/** The outermost folder with a marker, so that one server sees all packages of a workspace; else `root`. */
export function projectRootOf(
  kind: ServerKind,
  path: string,
  root: string,
  outerFolder: string,
): string {
  const folders = [...ancestorsOf(path)].filter((folder) => isInside(outerFolder, folder))
  return (
    folders.findLast((folder) => kind.markers.some((marker) => existsSync(join(folder, marker)))) ??
    root
  )
}

function searchPath(isSupplied: (path: string) => boolean): string[] {
  return (process.env.PATH ?? '')
    .split(delimiter)
    .filter(
      (folder) =>
        isAbsolute(folder) &&
        !PACKAGE_PROGRAMS.test(folder) &&
        isReachable(folder) &&
        !isSupplied(folder),
    )
}

/** Tells whether a path is the repository's to fill. Users install their own programs under their home, so that is exempt as a root. */
function suppliedBy(root: string): (path: string) => boolean {
  const folder = outerFolderOf(root)
  return holdsHome(folder)
    ? () => false
    : (path) => isInside(folder, path) || isInside(folder, realPath(path))
}

function holdsHome(folder: string): boolean {
  return isInside(folder, realPath(homedir()))
}

function isReachable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK)
    return true
  } catch {
    return false
  }
}
