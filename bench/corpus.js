// Real source text to measure on: the files of a git repository, or by default those of the installed harness.
import { execFileSync } from 'node:child_process'
import { readdirSync, readFileSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { temporaryFolder } from '../harness/driver/home.js'

/** A folder of real files. A repository, bare or not, is checked out into a temporary one. */
export function corpusFolder(repository) {
  if (!repository) return join(import.meta.dirname, '..', 'harness', 'node_modules', '@deepseek-ai')
  const folder = temporaryFolder('corpus')
  execFileSync(
    'git',
    [
      'clone',
      '--quiet',
      '--shared',
      '--',
      resolve(process.env.INIT_CWD ?? '.', repository),
      folder,
    ],
    { stdio: 'ignore' },
  )
  return folder
}

/** The folder's source files of ordinary shape, in a fixed order. */
export function* sourceFiles(folder) {
  for (const entry of readdirSync(folder, { recursive: true, withFileTypes: true })) {
    if (!entry.isFile() || !/\.(?:ts|js|py|go|rs|c|java)$/.test(entry.name)) continue
    const path = join(entry.parentPath, entry.name)
    const text = readFileSync(path, 'utf8')
    if (
      text.endsWith('\n') &&
      !/[\r\0\ufffd]/.test(text) &&
      text.split('\n').every((line) => line.length <= 300)
    )
      yield { path, text }
  }
}

/** `count` lines of the folder's source, starting over if it runs out. */
export function sourceLines(folder, count) {
  const lines = []
  for (const { text } of sourceFiles(folder)) {
    for (const line of text.slice(0, -1).split('\n')) if (lines.push(line) === count) return lines
  }
  return Array.from({ length: count }, (_, index) => lines[index % lines.length])
}
