/** A word or a part of one in camel case, up to three digits, or any other character but a space. */
const PIECE = /[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d{1,3}|[^ ]/gu
/** Letters that rarely follow each other in a word, as they do in a random name. */
const ODD_LETTERS = /[^aeiouy]{3}|[qxzj]/gi

/** How many tokens a list of names and paths takes. No tokenizer is at hand, so it errs on the high side. */
export function estimateTokens(text: string): number {
  let tokens = 0
  for (const [piece] of text.matchAll(PIECE)) {
    if (/^[A-Z]{2}/.test(piece)) tokens += Math.ceil(piece.length / 2) + 0.3
    else if (/^[A-Za-z]/.test(piece))
      tokens += Math.max(1, piece.length / 2 - 2) + (piece.match(ODD_LETTERS)?.length ?? 0)
    else if (/^\d/.test(piece)) tokens += 1.5
    else tokens += Buffer.byteLength(piece) * 0.8
  }
  return Math.ceil(tokens)
}
