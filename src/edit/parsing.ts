/** Which files the items of an edit need parsed, and how much of each. */
import { LineworkError } from '../errors.ts'
import { parseFile, type ParsedFile } from '../syntax/declarations.ts'
import { fittingOf } from '../syntax/names.ts'
import type { Document } from '../text/document.ts'
import type { Operation } from './items.ts'
import { namesIn } from './targets.ts'

/** Names need their file's declarations, placing by name needs those around the place, and indenting needs to know the strings. */
export function filesToParse(operation: Operation): string[] {
  const hasNames = namesOf(operation).length > 0
  if (operation.kind !== 'move' && operation.kind !== 'copy')
    return hasNames || operation.kind === 'indent' ? [operation.path] : []
  if (hasNames) return [operation.fromPath, operation.path]
  return operation.levels ? [operation.fromPath] : []
}

/** `operations` are those that need this file parsed. */
export async function parseFor(
  document: Document,
  operations: readonly Operation[],
  signal: AbortSignal | undefined,
): Promise<ParsedFile> {
  if (document.lineCount === 1 && document.line(0).includes('\r'))
    throw new LineworkError(
      'UNSUPPORTED',
      `The lines of ${document.name} end in a lone CR, which is no line break here, so names do not work. Use old_string.`,
    )
  if (operations.some(placesDeclarations)) return parseFile(document, signal)
  const parsed = await parseFile(document, signal, operations.flatMap(namesOf))
  return parsed.isPartial && operations.some((operation) => needsSiblings(parsed, operation))
    ? parseFile(document, signal)
    : parsed
}

function namesOf(operation: Operation): string[] {
  return [
    ...('range' in operation && operation.range ? [operation.range] : []),
    ...('ranges' in operation ? operation.ranges : []),
    ...('destination' in operation ? [operation.destination.place] : []),
  ].flatMap(namesIn)
}

/** The gaps around what is placed follow those of the whole file. */
function placesDeclarations(operation: Operation): boolean {
  if (operation.kind === 'insert') return !operation.destination.place.endsWith(':body')
  return 'destination' in operation && namesOf(operation).length > 0
}

/** Commas depend on the rest of their list. Text in a body is placed as a declaration, unless the body is a function's. */
function needsSiblings(parsed: ParsedFile, operation: Operation): boolean {
  if (operation.kind === 'literal' || operation.kind === 'indent') return false
  return namesOf(operation).some((name) =>
    fittingOf(parsed, name).some(({ kind, listItem, parent = -1 }) =>
      operation.kind === 'insert'
        ? kind !== 'function' && kind !== 'method'
        : listItem !== undefined || parsed.declarations[parent]?.kind === 'enum',
    ),
  )
}
