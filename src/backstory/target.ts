import { LineworkError } from '../errors.ts'

export interface Target {
  readonly path: string
  readonly line?: number
  readonly endLine?: number
}

/** Reads `path`, `path:7` or `path:10-40` as a person writes it. A name that `exists` is taken literally. */
export function parseTarget(given: string, exists: (path: string) => boolean): Target {
  const [, path, line, endLine] = /^(.+):(\d{1,9})(?:-(\d{1,9}))?$/s.exec(given) ?? []
  if (exists(given)) return { path: given }
  if (path !== undefined) return { path, line: Number(line), ...(endLine !== undefined && { endLine: Number(endLine) }) }
  const stem = given.slice(0, Math.max(0, given.lastIndexOf(':')))
  if (stem && exists(stem)) throw new LineworkError('BAD_ARGUMENTS', `"${given.slice(stem.length + 1)}" is no line or range. Write ${stem}:7 or ${stem}:10-40.`)
  return { path: given }
}
