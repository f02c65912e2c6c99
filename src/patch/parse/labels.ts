/** The `---` and `+++` lines: a name, and then perhaps a date or a revision. */
import { decodeName } from './names.ts'
import type { Reader } from './reader.ts'

/** Where the tab after a name became spaces. As GNU diff, Mercurial, CVS and svn write them. */
const STAMPS = [
  /\d{4}[-/]\d\d[-/]\d\d[ T]\d\d:\d\d/,
  /(?:[A-Z][a-z]{2},? +)?(?:[A-Z][a-z]{2} +\d\d?|\d\d? [A-Z][a-z]{2} \d{4}) \d\d:\d\d:\d\d/,
  /\((?:revision \w+|date \d+|working copy|nonexistent)\)$/,
]
const NAME_END = new RegExp(`\\t|(?<! ) +(?=${STAMPS.map(({ source }) => source).join('|')}|$)`)
const DAY_MS = 86_400_000

export interface Label {
  /** Undefined for `/dev/null`. */
  readonly name: string | undefined
  /** The stamp says that there is no file: `diff -N` dates it to the start of 1970, and svn has words for it. */
  readonly isMarkedAbsent?: boolean
}

export function parseLabel(label: string, patchLine: number): Label {
  const end = NAME_END.exec(label)?.index ?? label.length
  const stamp = label.slice(end).trim()
  // Diff programs quote a name that really holds a backslash, so a bare one is a Windows separator.
  const written = label.slice(0, end).replace(/^[^"/]+$/, (name) => name.replaceAll('\\', '/'))
  // `diff -r old/ new/` doubles a slash. One after a colon belongs to a link.
  const name = decodeName(written.replace(/(?<!:)\/{2,}/g, '/'), patchLine)
  return {
    name: name === '/dev/null' ? undefined : name,
    isMarkedAbsent:
      /\((?:nonexistent|revision 0)\)$/.test(stamp) || Math.abs(Date.parse(stamp)) < DAY_MS,
  }
}

/** Models also write `a/dev/null`. That is a real file only if both labels name it. */
export function readLabels(reader: Reader): [Label, Label] {
  const old = parseLabel(reader.take().slice('--- '.length), reader.at)
  const next = parseLabel(reader.take().slice('+++ '.length), reader.at)
  const isNull = ({ name = 'dev/null' }: Label) => /^(?:[ab]\/+)?dev\/null$/.test(name)
  if (isNull(old) === isNull(next)) return [old, next]
  return isNull(old) ? [{ name: undefined }, next] : [old, { name: undefined }]
}
