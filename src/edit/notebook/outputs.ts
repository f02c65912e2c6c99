import { stripVTControlCharacters } from 'node:util'
import { clip, count } from '../../text/words.ts'

const MAX_FIRST_LINES = 4
const MAX_LAST_LINES = 2
const MAX_LINE_LENGTH = 160

interface Output {
  readonly text?: string | string[]
  readonly data?: Readonly<Record<string, unknown>>
  readonly ename?: string
  readonly evalue?: string
}

/** A cell's outputs as a few short lines. The last lines are kept too, since that is where an error stands. */
export function clipOutputs(outputs: readonly unknown[]): string[] {
  const lines = outputs
    .flatMap((output) => stripVTControlCharacters(textOf((output ?? {}) as Output)).split('\n'))
    // A progress bar draws over itself, after each CR.
    .map((line) => line.trimEnd().split('\r').at(-1)!)
    .filter((line) => line !== '')
  const hidden = lines.length - MAX_FIRST_LINES - MAX_LAST_LINES
  if (hidden > 1) lines.splice(MAX_FIRST_LINES, hidden, `(${count(hidden, 'more line')})`)
  return lines.map((line) => clip(line, MAX_LINE_LENGTH))
}

function textOf({ text, data, ename, evalue }: Output): string {
  if (ename !== undefined) return `${ename}: ${evalue}`
  if (!data) return [text].flat().join('')
  const types = Object.keys(data)
  const image = types.find((type) => type.startsWith('image/'))
  const isText = !image && types.includes('text/plain')
  return isText ? [data['text/plain']].flat().join('') : `(${image ?? types.join(', ')})`
}
