/** Tells a change of layout from a change of text. What stands between quotes is never layout. */
import { align } from './align.ts'
import type { Content } from './content.ts'
import { asHunk, hunksOf, shift, sizeOf, type Hunk, type LineRange } from './line-map.ts'

const QUOTED_OR_CODE = /"((?:\\.|[^"\\\n])*)"|'((?:\\.|[^'\\\n])*)'|`[^`\n]*`|[^"'`]+/g
const BRACKET_OR_QUOTED = /"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|[()[\]{}]/g
const BLANKS = /[ \t\r\n]+/g
/** A space separates only where there is a word on both sides of it. */
const SPARE_SPACE = /(?<![\w\x80-\uffff]) | (?![\w\x80-\uffff])/g
/** Formatters add and drop a comma before a closing bracket, and a semicolon at the end of a line. But `(a,)` is a tuple. */
const SPARE_PUNCTUATION = /,(?=\s*[\]}]|[ \t\r]*\n\s*\))|;(?=[ \t]*(?:\r?\n|\}))/g
/** They also write `x => x` as `(x) => x`. */
const LONE_PARAMETER = /\(([\w$]+)\)(?= *=>)/g

/** What a formatter leaves as it is: `f( 'a b' , c, );` and `f("a b", c)` give the same. */
function withoutLayout(text: string): string {
  const lines = `${text.trimEnd().replace(/,$/, '')}\n`
  return lines.replace(QUOTED_OR_CODE, (part, double?: string, single?: string) => {
    const quoted = double ?? single
    if (quoted !== undefined) return `"${quoted}"`
    if (part.startsWith('`')) return part
    const code = part
      .replace(SPARE_PUNCTUATION, '')
      .replace(LONE_PARAMETER, ' $1')
      .replace(BLANKS, ' ')
    return code.replace(SPARE_SPACE, '')
  })
}

export function differsOnlyInLayout(before: Content, after: Content, hunk: Hunk): boolean {
  const oldText = before.rawText(hunk.before.from, hunk.before.to)
  const newText = after.rawText(hunk.after.from, hunk.after.to)
  return withoutLayout(oldText) === withoutLayout(newText)
}

/** Whether each statement stands as deep as before, beside the others. Where indentation is syntax, that is no layout. */
export function keepsNesting(before: Content, after: Content, hunk: Hunk): boolean {
  return nestingOf(before, hunk.before) === nestingOf(after, hunk.after)
}

/** The rank of each statement's indentation. A line inside brackets continues a statement. */
function nestingOf(content: Content, { from, to }: LineRange): string {
  const widths: number[] = []
  let openBrackets = 0
  for (let line = from; line < to; line++) {
    const text = content.rawText(line, line + 1)
    if (openBrackets <= 0 && text.trim() !== '') widths.push(text.search(/\S/))
    for (const [token] of text.matchAll(BRACKET_OR_QUOTED))
      openBrackets += Number('([{'.includes(token)) - Number(')]}'.includes(token))
  }
  const ranks = [...new Set(widths)].toSorted((left, right) => left - right)
  return widths.map((width) => ranks.indexOf(width)).join()
}

/** The smallest parts of a hunk whose two sides differ only in layout. A wrapped or joined line gives sides of unequal length. */
export function findReformatted(before: Content, after: Content, hunk: Hunk): Hunk[] {
  if (sizeOf(hunk.before) === 0 || sizeOf(hunk.after) === 0) return []
  const oldKeys = looseKeys(before, hunk.before)
  const newKeys = looseKeys(after, hunk.after)
  const whole = { before: { from: 0, to: oldKeys.length }, after: { from: 0, to: newKeys.length } }
  let groups = groupsFromTop(oldKeys, newKeys, whole)
  if (groups.at(-1)?.before.to !== oldKeys.length) {
    // Some text has really changed, so start again at each line that both sides have.
    const { certain } = align(...asNumbers(oldKeys, newKeys))
    const parts = [...certain.map(asHunk), ...hunksOf(certain, oldKeys.length, newKeys.length)]
    groups = parts.flatMap((part) => groupsFromTop(oldKeys, newKeys, part))
  }
  return groups
    .map((group) => ({
      before: shift(group.before, hunk.before.from),
      after: shift(group.after, hunk.after.from),
    }))
    .filter((group) => differsOnlyInLayout(before, after, group))
}

/** Each line without the characters that depend on where it was wrapped. They only suggest groups. */
function looseKeys(content: Content, { from, to }: LineRange): string[] {
  const text = content
    .rawText(from, to)
    .replace(LONE_PARAMETER, '$1')
    .replace(/[ \t\r,;]+/g, '')
  return text.replaceAll("'", '"').split('\n', to - from)
}

function asNumbers(
  left: readonly string[],
  right: readonly string[],
): [Float64Array, Float64Array] {
  const numbers = new Map([...left, ...right].map((key, index) => [key, index]))
  const convert = (keys: readonly string[]) => Float64Array.from(keys, (key) => numbers.get(key)!)
  return [convert(left), convert(right)]
}

/** Takes lines from both sides until they hold the same text, again and again. It stops at the first real difference. */
function groupsFromTop(oldKeys: readonly string[], newKeys: readonly string[], part: Hunk): Hunk[] {
  const groups: Hunk[] = []
  let [old, fresh] = [part.before.from, part.after.from]
  let start = { old, fresh }
  let [oldText, newText] = ['', '']
  while (old < part.before.to || fresh < part.after.to) {
    const oldKey = old < part.before.to ? oldKeys[old] : undefined
    const newKey = fresh < part.after.to ? newKeys[fresh] : undefined
    // An empty line on one side only is a group of its own.
    const isLoneBlank = oldText === newText && (oldKey === '') !== (newKey === '')
    const takesOld = isLoneBlank ? oldKey === '' : oldText === ''
    const takesNew = isLoneBlank ? newKey === '' : newText === ''
    if ((takesOld && oldKey === undefined) || (takesNew && newKey === undefined)) break
    if (takesOld) oldText = oldKeys[old++]!
    if (takesNew) newText = newKeys[fresh++]!
    const shared = Math.min(oldText.length, newText.length)
    if (oldText.slice(0, shared) !== newText.slice(0, shared)) break
    oldText = oldText.slice(shared)
    newText = newText.slice(shared)
    if (oldText !== newText) continue
    groups.push({ before: { from: start.old, to: old }, after: { from: start.fresh, to: fresh } })
    start = { old, fresh }
  }
  return groups
}
