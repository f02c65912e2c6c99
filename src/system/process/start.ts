/** The one way to start a program: with no shell, and never one that merely lies in the current folder. */
import { spawn, spawnSync } from 'node:child_process'
import type { ChildProcess, ChildProcessWithoutNullStreams } from 'node:child_process'
import { accessSync, constants, statSync } from 'node:fs'
import { createRequire } from 'node:module'
import { basename, delimiter, isAbsolute, join, resolve } from 'node:path'
import type * as CrossSpawn from 'cross-spawn'

const IS_WINDOWS = process.platform === 'win32'
/** Not all of PATHEXT: Windows would open `git.js` with whatever is set for that type. A name with no suffix is a shell script. */
const WINDOWS_SUFFIXES = ['.com', '.exe', '.bat', '.cmd']
const WINDOWS_PROGRAM = /\.(?:com|exe|bat|cmd)$/i

export interface StartOptions {
  readonly cwd?: string | undefined
  /** By default, this process's. */
  readonly env?: NodeJS.ProcessEnv | undefined
  /** In a process group of its own, so that `killProcess` ends its helpers too. Ctrl-C then does not reach it. */
  readonly hasOwnGroup?: boolean
}

/** The full path of a program. Only absolute folders are searched, since a repository could fill any other. */
export function findProgram(
  name: string,
  folders = (process.env.PATH ?? '').split(delimiter),
): string | undefined {
  const suffixes = IS_WINDOWS && !WINDOWS_PROGRAM.test(name) ? WINDOWS_SUFFIXES : ['']
  const bases = isAbsolute(name)
    ? [name]
    : folders.filter(isAbsolute).map((folder) => join(folder, name))
  return bases.flatMap((base) => suffixes.map((suffix) => base + suffix)).find(isProgram)
}

function isProgram(path: string): boolean {
  try {
    if (!statSync(path, { throwIfNoEntry: false })?.isFile()) return false
    accessSync(path, constants.X_OK)
    return true
  } catch {
    // A folder on PATH may be closed to this user.
    return false
  }
}

/** Throws an error with the code `ENOENT` if there is no such program. */
export function startProcess(
  [name = '', ...args]: readonly string[],
  { cwd, env = process.env, hasOwnGroup = false }: StartOptions = {},
): ChildProcessWithoutNullStreams {
  const program = requireProgram(name)
  // Behind a `.cmd` file, cmd.exe would look in the current folder first.
  const options = IS_WINDOWS
    ? { cwd, env: { ...env, NoDefaultCurrentDirectoryInExePath: '1' }, windowsHide: true }
    : { cwd, env, detached: hasOwnGroup }
  return spawnerOf(program)(program, args, options)
}

/** Starts a command that the user has typed, in their terminal and their environment. As in PowerShell, `./x` names a program here and `x` does not. */
export function startInTerminal([name = '', ...args]: readonly string[]): ChildProcess {
  if (!IS_WINDOWS) return spawn(name, args, { stdio: 'inherit' })
  const program = requireProgram(basename(name) === name ? name : resolve(name))
  return spawnerOf(program)(program, args, { stdio: 'inherit' })
}

function requireProgram(name: string): string {
  const program = findProgram(name)
  if (program) return program
  throw Object.assign(new Error(`${name} is not installed`), { code: 'ENOENT' })
}

/** A `.cmd` file runs in cmd.exe, which needs its own quoting. */
function spawnerOf(program: string): typeof spawn {
  return IS_WINDOWS && /\.(?:bat|cmd)$/i.test(program)
    ? (createRequire(import.meta.url)('cross-spawn') as typeof CrossSpawn).spawn
    : spawn
}

/** Ends a process at once: on Windows with all that it has started, and elsewhere with its group if it has its own. */
export function killProcess(child: ChildProcessWithoutNullStreams): void {
  const { pid } = child
  if (pid === undefined) return
  const taskkill = IS_WINDOWS && child.exitCode === null ? findProgram('taskkill') : undefined
  if (taskkill) spawnSync(taskkill, ['/T', '/F', '/PID', String(pid)], { windowsHide: true })
  try {
    if (!IS_WINDOWS) process.kill(-pid, 'SIGKILL')
  } catch {
    // It has no group of its own, or the group is gone.
  }
  child.kill('SIGKILL')
}
