/** Asks the parser process what a document declares. That is slow, so do it before taking the store's lock. */
import { LineworkError } from '../errors.ts'
import type { Document } from '../text/document.ts'
import type { Declaration, Structure } from './declaration.ts'
import { formatOf, MAX_PARSED_BYTES } from './languages.ts'
import { runJob } from './pool.ts'

export type { Declaration }

export interface ParsedFile extends Structure {
  readonly document: Document
}

const MAX_PARSE_MS = 15_000

/** Why a document's declarations cannot be found. Undefined if they can. */
export function whyUnparsed({ name, content }: Document): string | undefined {
  if (/\.ipynb$/i.test(name)) return 'it is a notebook'
  if (!formatOf(name)) return 'no grammar for this kind of file'
  if (content.bytes.length > MAX_PARSED_BYTES)
    return `the file is over ${MAX_PARSED_BYTES >> 20} MiB`
  return undefined
}

function canParse(document: Document): boolean {
  return whyUnparsed(document) === undefined
}

export async function parseFile(document: Document, signal?: AbortSignal): Promise<ParsedFile> {
  const { name } = document
  const reason = whyUnparsed(document)
  if (reason)
    throw new LineworkError(
      formatOf(name) ? 'TOO_LARGE' : 'UNSUPPORTED',
      `Names do not work in ${name}: ${reason}. Use grep or read, and their anchors.`,
    )
  // Some grammars need a line break after the last statement.
  const text = document.text() + (document.content.lacksFinalNewline ? '\n' : '')
  const input = { format: formatOf(name, text)!, text }
  return {
    document,
    ...(await runJob('findStructure', input, { timeoutMs: MAX_PARSE_MS, signal })),
  }
}

/** In the order of the text, without the locals of functions. Undefined if the document cannot be parsed. */
export async function listDeclarations(
  document: Document,
  signal?: AbortSignal,
): Promise<Declaration[] | undefined> {
  if (!canParse(document)) return undefined
  return (await parseFile(document, signal)).declarations.filter(({ isLocal }) => !isLocal)
}
