/** The tables and keys of a TOML text. A table runs to the next header that is not one of its own sub-tables. */
import {
  getStaticTOMLValue,
  ParseError as TomlError,
  parseTOML,
  type AST,
} from 'toml-eslint-parser'
import type { LineRange } from '../../text/line-map.ts'
import type { Declaration, Structure } from '../declaration.ts'
import type { ParseError } from './parse-errors.ts'
import type { SourceText } from './source-text.ts'

/** The parser stops at the first. */
export function findTomlErrors(text: string): ParseError[] {
  const program = parse(text)
  return 'what' in program ? [program] : []
}

function parse(text: string): AST.TOMLProgram | ParseError {
  try {
    return parseTOML(text, { tomlVersion: '1.1' })
  } catch (error) {
    if (!(error instanceof TomlError)) throw error
    const what = error.message.replace(/^\w/, (letter) => letter.toLowerCase())
    // A missing value is reported just past its line's end.
    const line =
      error.lineNumber - (/=[ \t]*\n$/.test(text.slice(0, error.index).slice(-80)) ? 2 : 1)
    return { from: line, to: line + 1, what }
  }
}

export function findTomlKeys(source: SourceText): Structure {
  const program = parse(source.text)
  if ('what' in program) return { declarations: [], strings: [], errors: [program] }

  const linesOf = ({ range }: Pick<AST.TOMLNode, 'range'>): LineRange => ({
    from: source.positionOf(range[0]).line,
    to: source.positionOf(range[1]).line + 1,
  })
  const commentLines = new Set(
    program.comments
      .filter(({ range }) => source.startsLine(range[0]))
      .map((comment) => linesOf(comment).from),
  )
  const declarations: Declaration[] = []

  const add = (
    node: AST.TOMLTable | AST.TOMLKeyValue,
    path: readonly string[],
    parent: number | undefined,
    rest: Pick<Declaration, 'to' | 'body' | 'values' | 'sharesLine'>,
  ): number => {
    let { from } = linesOf(node)
    while (commentLines.has(from - 1)) from--
    declarations.push({
      name: path.at(-1)!,
      path,
      // The tables of an array all answer to the array's name.
      ...(node.type === 'TOMLTable' &&
        node.kind === 'array' && { alias: getStaticTOMLValue(node.key).join('.') }),
      kind: 'key',
      from,
      ...rest,
      ...source.positionOf(node.key.range[0]),
      depth: parent === undefined ? 0 : declarations[parent]!.depth + 1,
      ...(parent !== undefined && { parent }),
      isLocal: false,
      isBroken: false,
    })
    return declarations.length - 1
  }

  const valuesOf = ({ elements, range }: AST.TOMLArray): NonNullable<Declaration['values']> => {
    const end = elements.at(-1)?.range[1]
    if (end === undefined) return { hasLastComma: false }
    const rest = source.text.slice(end, range[1]).replace(/#.*/g, '')
    return { end: source.positionOf(end), hasLastComma: rest.includes(',') }
  }

  const addPair = (pair: AST.TOMLKeyValue, parent: number | undefined): void => {
    const { value } = pair
    const outer = parent === undefined ? [] : declarations[parent]!.path
    const { from, to } = linesOf(value)
    const hasBody =
      value.type !== 'TOMLValue' &&
      source.endsLine(source.skipSpace(value.range[0] + 1, /[ \t]*(?:#.*)?/y)) &&
      source.startsLine(value.range[1] - 1)
    const index = add(pair, [...outer, ...getStaticTOMLValue(pair.key)], parent, {
      to,
      ...(hasBody && { body: { from: from + 1, to: to - 1 } }),
      ...(hasBody && value.type === 'TOMLArray' && { values: valuesOf(value) }),
      sharesLine: pair.parent.type === 'TOMLInlineTable',
    })
    if (value.type === 'TOMLInlineTable') for (const inner of value.body) addPair(inner, index)
  }

  const nodes = program.body[0].body
  const open: number[] = []
  for (const [index, node] of nodes.entries()) {
    if (node.type === 'TOMLKeyValue') {
      addPair(node, undefined)
      continue
    }
    const path = node.resolvedKey.map(String)
    while (open.length > 0 && !startsWith(path, declarations[open.at(-1)!]!.path)) open.pop()
    let last = index
    while (startsWith((nodes[last + 1] as AST.TOMLTable | undefined)?.resolvedKey ?? [], path))
      last++
    const { to } = linesOf(nodes[last]!)
    const body = { from: linesOf(node).from + 1, to: linesOf(node).to }
    const table = add(node, path, open.at(-1), { to, body, sharesLine: false })
    open.push(table)
    for (const pair of node.body) addPair(pair, table)
  }

  const strings = program.tokens
    .filter(({ type }) => type.startsWith('MultiLine'))
    .map(linesOf)
    .map(({ from, to }) => ({ from: from + 1, to }))
  return { declarations, strings, errors: [] }
}

function startsWith(path: readonly (string | number)[], outer: readonly string[]): boolean {
  return outer.every((key, index) => index < path.length && String(path[index]) === key)
}
