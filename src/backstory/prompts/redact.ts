/** Takes secrets out of a prompt or a command line: by secretlint's rules, by the words around them, by their shape, and by the user's own patterns. */
import { clip, escapeRegExp } from '../../text/words.ts'
import { findRandomWords } from './secret-shapes.ts'
import { findNamedSecrets, type Span } from './secret-wordings.ts'

const MASK = '[redacted]'
const MAX_KEPT_LENGTH = 2000
/** Far more is scanned than kept, so that the cut cannot hide from a rule the end of a secret. */
const MAX_SCANNED_LENGTH = 16_000

/** For text on its way into the store, or out of the host's log. The rule set is loaded on first use. */
export async function redact(text: string, patterns: readonly string[]): Promise<string> {
  const scanned = text.slice(0, MAX_SCANNED_LENGTH).toWellFormed()
  const { findSecrets } = await import('./secret-rules.ts')
  const spans = [...(await findSecrets(scanned)), ...findOwn(scanned, patterns)]
  return clip(mask(scanned, spans).trim(), MAX_KEPT_LENGTH)
}

/** For text on its way out of the store: our rules and the user's patterns may have grown since it went in. */
export function redactStored(text: string, patterns: readonly string[]): string {
  return mask(text, findOwn(text, patterns))
}

/** Whether `stored` is `text` with some single words masked, and perhaps cut. */
export function isRedactionOf(stored: string, text: string): boolean {
  const isCut = stored.length >= MAX_KEPT_LENGTH && stored.endsWith('…')
  const [first, ...others] = (isCut ? stored.slice(0, -1) : stored).split(MASK)
  let rest = text.trim()
  if (!rest.startsWith(first!)) return false
  rest = rest.slice(first!.length)
  for (const part of others) {
    const start = part === '' ? rest.length : rest.indexOf(part, 1)
    if (start === -1 || /\s/.test(rest.slice(0, start))) return false
    rest = rest.slice(start + part.length)
  }
  return isCut || rest === ''
}

function findOwn(text: string, patterns: readonly string[]): Span[] {
  return [...findNamedSecrets(text), ...findRandomWords(text), ...findPatterns(text, patterns)]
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
