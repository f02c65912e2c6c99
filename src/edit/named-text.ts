/** A name needs no read, so its new text may be typed blind. These compare that text with the place. */
import type { OpenFile } from '../anchors/show.ts'
import { refusal } from '../anchors/verify.ts'
import { formatOf } from '../syntax/languages.ts'
import { clip, count, truncateList } from '../text/words.ts'
import { indentationOf, indentUnit, isBlank } from './indent.ts'
import type { Target } from './targets.ts'

/** A comment's own indentation may be another than that of its code. */
const COMMENT = /^(?:#|\/\/)/
/** What changes a declaration's meaning from outside it: `export`, `pub`, a decorator or an attribute. */
const MARK = /^\s*(export(?: default)?\b|pub\b|@[\w.]+|#\[\w+|\[[A-Z]\w*)/
const HEADING = /^(?:#+ |=+$|-+$)/
const MAX_MARKS_LISTED = 5

/** The indentation of named lines. An empty body would be one level deeper than its declaration. */
export function depthOf(
  { document }: OpenFile,
  { from, to, bodyOf, declarations }: Target,
): string {
  const end = declarations ? declarations[0].line + 1 : to
  const lines = document.lines(from, end).filter((line) => !isBlank(line))
  const first = lines.find((line) => !COMMENT.test(line)) ?? lines.at(-1)
  if (first !== undefined || !bodyOf) return indentationOf(first ?? '')
  return indentationOf(document.line(bodyOf.line)) + indentUnit(document, from)
}

/**
 * Where indentation makes the blocks, text that is too shallow still parses: it leaves its block, and takes the lines below along.
 * `at` is the place of an insert.
 */
export function requireDepth(
  file: OpenFile,
  target: Target,
  lines: readonly string[],
  at?: number,
): void {
  const { document } = file
  const format = formatOf(document.name)
  const declaration = target.bodyOf ?? target.declarations?.[0]
  if (!declaration || (format !== 'python' && format !== 'yaml')) return
  const isCode = (line: string) => !/^\s*(?:#|$)/.test(line)
  const first = lines.find(isCode)
  if (first === undefined) return
  const depth = indentationOf(first).length
  const wanted = depthOf(file, target)
  // A body may have any depth, if it is deeper than its header.
  const least = target.bodyOf ? indentationOf(document.line(declaration.line)).length + 1 : Infinity
  if (depth >= Math.min(least, wanted.length)) return
  // After the last declaration of a block, the text may be meant to follow that block.
  const next = at === target.to && target.declarations && (document.lines(at).find(isCode) ?? '')
  if (typeof next === 'string' && indentationOf(next).length <= depth) return
  throw refusal(
    'BAD_ARGUMENTS',
    `${target.name} is indented by ${count(wanted.length, wanted.includes('\t') ? 'tab' : 'space')}, and the text by ${depth}, so it would leave its block. Indent the text, or set exact if you mean that.`,
    file,
    [{ from: declaration.line, to: declaration.line + 1 }],
  )
}

/** Names the marks of a replaced declaration that the session was never shown, and that the new text lacks. */
export function findDroppedMarks(
  { document, view }: OpenFile,
  { name, declarations }: Target,
  lines: readonly string[],
): string | undefined {
  const first = declarations?.[0]
  if (!first || first.kind === 'key') return undefined
  if (first.kind === 'section')
    return lines.some((line) => HEADING.test(line))
      ? undefined
      : `${name} lost its heading. To keep it, undo and replace its :body.`
  const marksIn = (rows: readonly string[]) => rows.flatMap((row) => MARK.exec(row)?.[1] ?? [])
  const unseen = view
    .unseen({ from: first.from, to: first.line + 1 })
    .flatMap(({ from, to }) => document.lines(from, to))
  const kept = marksIn(lines)
  const dropped = new Set(marksIn(unseen).filter((mark) => !kept.includes(mark)))
  if (dropped.size === 0) return undefined
  const quoted = [...dropped].map((mark) => `\`${clip(mark, 40)}${mark.includes('[') ? ']' : ''}\``)
  return `${name} had ${truncateList(quoted, MAX_MARKS_LISTED)}, which your text lacks. To keep a declaration's head, undo and replace its :body.`
}
