import { LineworkError } from '../errors.ts'

export interface Target {
  readonly path: string
  readonly line?: number
  readonly endLine?: number
}

/** Reads `path`, `path:7` or `path:10-40` as a person writes it, or `path:7:12` as a compiler does. A name that `exists` is taken literally. */
export function parseTarget(given: string, exists: (path: string) => boolean): Target {
  const [, path, line, endLine] = /^(.+):(\d{1,9})(?:-(\d{1,9}))?$/s.exec(given) ?? []
  if (exists(given)) return { path: given }
  const [, file, row] = /^(.+):(\d{1,9}):\d+:?$/s.exec(given) ?? []
  if (file !== undefined && exists(file) && !exists(path ?? given))
    return { path: file, line: Number(row) }
  if (path !== undefined)
    return { path, line: Number(line), ...(endLine !== undefined && { endLine: Number(endLine) }) }
  const stem = given.slice(0, Math.max(0, given.lastIndexOf(':')))
  if (stem && exists(stem))
    throw new LineworkError(
      'BAD_ARGUMENTS',
      `"${given.slice(stem.length + 1)}" is no line or range. Write ${stem}:7 or ${stem}:10-40.`,
    )
  return { path: given }
}
