/** Takes secrets out of a prompt: by secretlint's recommended rules, by the shapes that secrets have in prose, and by the user's own patterns. */
import { clip, escapeRegExp } from '../../text/words.ts'

const MASK = '[redacted]'
const MAX_KEPT_LENGTH = 2000
/** Far more is scanned than kept, so that the cut cannot hide from a rule the end of a secret. */
const MAX_SCANNED_LENGTH = 16_000

type Span = readonly [from: number, to: number]

const CHINESE = { names: '密码|密钥', is: '：|是' }
const SECRET_NAME = String.raw`(?:pass(?:word|wd|phrase)|_pass|pwd|secret|token|credentials?|(?:api|access|private|secret|auth|encryption|signing|master|license)[ _-]?key|${CHINESE.names})`
const QUOTED = String.raw`"[^"\n]+"|'[^'\n]+'|\x60[^\x60\n]+\x60`
/** A scanner of source files leaves these out. The first group, where there is one, is the secret. */
const PROSE_RULES = [
  // The name may be quoted, bold, or in JSON within a string.
  String.raw`${SECRET_NAME}[\\"'\x60*]{0,3}\s{0,4}(?:=>|:=|[:=]|${CHINESE.is})\*{0,2}\s{0,4}(${QUOTED}|[^\s=]\S*)`,
  String.raw`<[\w.:-]{0,40}${SECRET_NAME}>([^<]{1,500})</`,
  String.raw`\bCookie: ?([\w.-]{1,80}=[^\n"']+)`,
  String.raw`\bcurl\b.{0,500}? (?:-u ?|--user[ =])["']?[^\s:]{0,200}:(\S+)`,
  String.raw` -p(?<=\b(?:mysql|mariadb).{0,200})(${QUOTED}|\S+)`,
  String.raw`pass(?:word|phrase) is (${QUOTED}|\S+)`,
  String.raw`${SECRET_NAME} (?:is |to )?(${QUOTED}|(?=\S{0,80}\d)\S{6,})`,
  String.raw`\b(?:Bearer|Authorization: Basic) ([\w.~+/=-]{12,})`,
  String.raw`://[^\s/:@]{0,200}:([^\s/]{1,200})@`,
  String.raw`\b(?:sk-[\w-]{20,}|AIza[\w-]{35}|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)`,
  String.raw`-----BEGIN [A-Z ]{0,20}PRIVATE KEY[^]*?(?:-----END [A-Z ]{0,30}-----|$)`,
].map((source) => new RegExp(source, 'dgi'))

/** For text on its way into the store, or out of the host's log. The rule set is loaded on first use. */
export async function redact(text: string, patterns: readonly string[]): Promise<string> {
  const scanned = text.slice(0, MAX_SCANNED_LENGTH).toWellFormed()
  const { findSecrets } = await import('./secret-rules.ts')
  const prose = PROSE_RULES.flatMap((rule) =>
    Array.from(scanned.matchAll(rule), ({ indices }) => (indices![1] ?? indices![0])!),
  )
  return clip(
    mask(scanned, [
      ...(await findSecrets(scanned)),
      ...prose,
      ...findPatterns(scanned, patterns),
    ]).trim(),
    MAX_KEPT_LENGTH,
  )
}

/** For text on its way out of the store: the user may have added patterns since it went in. */
export function redactStored(text: string, patterns: readonly string[]): string {
  return mask(text, findPatterns(text, patterns))
}

/** Each pattern counts as plain text and, if it is one, as a regular expression, so that `C++ (Acme` hides itself too. */
function findPatterns(text: string, patterns: readonly string[]): Span[] {
  return patterns
    .flatMap((pattern) => [escapeRegExp(pattern), pattern])
    .flatMap((source) => {
      try {
        return Array.from(text.matchAll(new RegExp(source, 'gi')), (match): Span => [
          match.index,
          match.index + match[0].length,
        ])
      } catch (error) {
        if (error instanceof SyntaxError) return []
        throw error
      }
    })
}

function mask(text: string, spans: readonly Span[]): string {
  let masked = ''
  let next = 0
  for (const [from, to] of spans
    .filter((span) => span[1] > span[0])
    .toSorted((left, right) => left[0] - right[0])) {
    if (from >= next) masked += text.slice(next, from) + MASK
    next = Math.max(next, to)
  }
  return masked + text.slice(next)
}
