import { LineworkError } from '../errors.ts'

export interface Target {
  readonly path: string
  readonly line?: number
  readonly endLine?: number
}

/** `:7`, `:10-40`, `#L10-L40` or ` 7` at the end, also with a Chinese colon or a typeset dash. */
const LINES = /^(.+?)(?:[:：] ?L?|#L?| +L?)(\d{1,9})(?: ?[-–] ?L?(\d{1,9}))?$/s
/** As a compiler writes it. */
const LINE_AND_COLUMN = /^(.+):(\d{1,9}):\d+:?$/s
const QUOTED = /^(?:"(.+)"|'(.+)'|`(.+)`|“(.+)”|‘(.+)’)$/s

/** Reads a path with a line or a range, as people write it or as dsh's file picker does (`@"a b.ts"`). A name that `exists` is taken literally. */
export function parseTarget(given: string, exists: (path: string) => boolean): Target {
  // Quotes may stand around the path, or around all of it.
  const readings = spellingsOf(given)
    .flatMap((text) => [{ path: text }, ...withLines(text)])
    .flatMap((target) => spellingsOf(target.path).map((path) => ({ ...target, path })))
  const found = readings.find(({ path }) => exists(path))
  if (found) return found

  const stem = given.slice(0, Math.max(0, given.lastIndexOf(':')))
  if (stem && exists(stem))
    throw new LineworkError(
      'BAD_ARGUMENTS',
      `"${given.slice(stem.length + 1)}" is no line or range. Write ${stem}:7 or ${stem}:10-40.`,
    )
  const text = spellingsOf(given).at(-1)!
  const [target = { path: text }] = withLines(text)
  return { ...target, path: spellingsOf(target.path).at(-1)! }
}

/** As given, then without a leading `@`, then without quotes too. */
function spellingsOf(text: string): string[] {
  const bare = text.replace(/^@(?=.)/s, '')
  return [...new Set([text, bare, QUOTED.exec(bare)?.slice(1).join('') ?? bare])]
}

function withLines(text: string): Target[] {
  return [LINES, LINE_AND_COLUMN].flatMap((pattern) => {
    const [, path, line, endLine] = pattern.exec(text) ?? []
    if (path === undefined) return []
    return { path, line: Number(line), ...(endLine !== undefined && { endLine: Number(endLine) }) }
  })
}
