/** The C-style quoting in which git prints unusual file names. An octal escape stands for one byte. */
const ESCAPES: Readonly<Record<string, string>> = {
  a: '\x07',
  b: '\b',
  f: '\f',
  n: '\n',
  r: '\r',
  t: '\t',
  v: '\v',
  '"': '"',
  '\\': '\\',
}
export const QUOTED_NAME = /^"((?:[^"\\]|\\.)*)"/s

/** A name that is not quoted is given back as it is. */
export function unquoteName(name: string): string {
  const unescape = (_: string, escape: string) =>
    escape.length === 3
      ? String.fromCharCode(Number.parseInt(escape, 8))
      : (ESCAPES[escape] ?? escape)
  return QUOTED_NAME.exec(name)?.[1]!.replace(/\\([0-3][0-7]{2}|.)/gs, unescape) ?? name
}

/** The result is ASCII. */
export function quoteName(name: string): string {
  const plain = Buffer.from(name).toString('latin1')
  const escaped = plain.replace(
    /[^ -~]|["\\]/g,
    (byte) =>
      `\\${Object.keys(ESCAPES).find((key) => ESCAPES[key] === byte) ?? byte.charCodeAt(0).toString(8).padStart(3, '0')}`,
  )
  return escaped === plain ? plain : `"${escaped}"`
}
