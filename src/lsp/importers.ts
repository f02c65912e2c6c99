/** Finds, by text alone, the files that may import a changed one. */
import { dirname, relative, sep } from 'node:path'
import { escapeRegExp } from '../text/words.ts'
import type { ReadDocument } from './documents.ts'
import { isFolderModule, moduleNameOf } from './file-renames.ts'
import { filesMentioning } from './mentions.ts'
import type { LanguageServer, RequestContext } from './server.ts'

const MAX_FILES_READ = 500

/** The nearest come first. Those that import it through an `index.ts` or `__init__.py` are among them. */
export async function findImporters(
  { root, kind }: LanguageServer,
  { read, signal }: RequestContext,
  paths: readonly string[],
): Promise<string[]> {
  const importers = new Set<string>()
  const searched = new Set<string>()
  const queue = [...paths]
  for (const path of queue) {
    const name = await importedNameOf(path, read)
    if (searched.has(name)) continue
    searched.add(name)
    const pattern = importPattern(name)
    const distance = (other: string) => relative(dirname(path), other).split(sep).length
    const mentions = await filesMentioning(
      { folder: root, name, extensions: kind.extensions },
      signal,
    )
    const nearest = mentions.toSorted((left, right) => distance(left) - distance(right))
    for (const other of nearest.slice(0, MAX_FILES_READ)) {
      if (!pattern.test((await read(other))?.document.text() ?? '')) continue
      importers.add(other)
      if (isFolderModule(other)) queue.push(other)
    }
  }
  return [...importers].filter((path) => !paths.includes(path))
}

/** Go imports a package, whose other files need no import at all: they name it in their `package` line. */
async function importedNameOf(path: string, read: ReadDocument): Promise<string> {
  if (!path.endsWith('.go')) return moduleNameOf(path)
  const text = (await read(path))?.document.text() ?? ''
  return /^package\s+(\S+)/m.exec(text)?.[1] ?? moduleNameOf(dirname(path))
}

/** The name after an importing keyword, at the end of a quoted path, or alone on its line as in a long list of imports. */
function importPattern(name: string): RegExp {
  const word = escapeRegExp(name)
  const keyword = String.raw`\b(?:import|from|use|package|include|require)\b`
  return new RegExp(
    String.raw`${keyword}.{0,300}${word}|/${word}[\w./]*['"]|^[ \t]*${word},?$`,
    'm',
  )
}
