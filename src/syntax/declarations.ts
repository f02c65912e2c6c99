/** Asks the parser process what a document declares. That is slow, so do it before taking the store's lock. */
import { isNotebook } from '../edit/notebook/paths.ts'
import { LineworkError } from '../errors.ts'
import type { Document } from '../text/document.ts'
import type { Declaration, Structure } from './declaration.ts'
import { formatOf, MAX_PARSED_BYTES } from './languages.ts'
import { fittingOf, wordsOf } from './names.ts'
import { runJob } from './pool.ts'

export type { Declaration }

export interface ParsedFile extends Structure {
  readonly document: Document
}

const MAX_PARSE_MS = 15_000

/** Why a document's declarations cannot be found. Undefined if they can. */
export function whyUnparsed({ name, content }: Document): string | undefined {
  if (isNotebook(name)) return 'it is a notebook'
  if (!formatOf(name)) return 'no grammar for this kind of file'
  if (content.bytes.length > MAX_PARSED_BYTES)
    return `the file is over ${MAX_PARSED_BYTES >> 20} MiB`
  return undefined
}

/** With `names`, only what they need is worked out, which in a large file takes a fraction of the time. */
export async function parseFile(
  document: Document,
  signal?: AbortSignal,
  names?: readonly string[],
): Promise<ParsedFile> {
  const { name } = document
  const reason = whyUnparsed(document)
  if (reason)
    throw new LineworkError(
      formatOf(name) ? 'TOO_LARGE' : 'UNSUPPORTED',
      `Names do not work in ${name}: ${reason}. Use grep or read, and their anchors.`,
    )
  // Some grammars need a line break after the last statement.
  const text = document.text() + (document.content.lacksFinalNewline ? '\n' : '')
  const words = names && wordsOf(names)
  const input = { format: formatOf(name, text)!, text, words }
  const structure = await runJob('findStructure', input, { timeoutMs: MAX_PARSE_MS, signal })
  // The refusal of a name that fits nothing lists the near ones.
  const lacksOne =
    structure.isPartial && names!.some((given) => fittingOf(structure, given).length === 0)
  return lacksOne ? parseFile(document, signal) : { document, ...structure }
}

/** In the order of the text, without the locals of functions. Undefined if the document cannot be parsed. */
export async function listDeclarations(
  document: Document,
  signal?: AbortSignal,
): Promise<Declaration[] | undefined> {
  if (whyUnparsed(document)) return undefined
  return (await parseFile(document, signal)).declarations.filter(({ isLocal }) => !isLocal)
}
