/** Edits of a JSON settings file that keep its comments and its layout. Removing what was added gives the old text back. */
import {
  createScanner,
  findNodeAtLocation,
  getNodeValue,
  parseTree,
  printParseErrorCode,
  type JSONPath,
  type Node,
  type ParseError,
} from 'jsonc-parser'

function treeOf(text: string): Node {
  const errors: ParseError[] = []
  const tree = parseTree(text, errors, { allowTrailingComma: true })
  const [first] = errors
  if (first)
    throw new Error(
      `Line ${text.slice(0, first.offset).split('\n').length} is not valid JSON (${printParseErrorCode(first.error)}).`,
    )
  if (tree?.type !== 'object') throw new Error('It holds no JSON object.')
  return tree
}

export function valueAt(text: string, path: JSONPath): unknown {
  const node = findNodeAtLocation(treeOf(text), path)
  return node && getNodeValue(node)
}

/** Adds a member as the last of its object. A path that ends in -1 adds to a list. Missing parents are made. */
export function addValue(text: string, path: JSONPath, value: unknown): string {
  const [parentPath, key] = [path.slice(0, -1), path.at(-1)!]
  const isList = typeof key === 'number'
  const parent = findNodeAtLocation(treeOf(text), parentPath)
  if (!parent) return addValue(text, parentPath, isList ? [value] : { [key]: value })
  if (parent.type !== (isList ? 'array' : 'object'))
    throw new Error(`"${parentPath.join('.')}" is not ${isList ? 'a list' : 'an object'}.`)

  // The library's own `modify` would format the neighbours, and move their comments.
  const lineBreak = /\r?\n/.exec(text)?.[0] ?? '\n'
  const unit = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  '
  const close = endOf(parent) - 1
  const at = text.slice(0, close).trimEnd().length
  const last = parent.children?.at(-1)
  const isOnOneLine = last !== undefined && !text.slice(at, close).includes('\n')
  const outer = lineBreak + indentAt(text, parent.offset)
  const inner = isOnOneLine ? ' ' : outer + unit
  const json = isOnOneLine
    ? JSON.stringify(value)
    : JSON.stringify(value, null, unit).replaceAll('\n', inner)
  const member = inner + (isList ? json : `${JSON.stringify(key)}: ${json}`)
  if (!last) return text.slice(0, at) + member + (at === close ? outer : '') + text.slice(at)
  if (commaAfter(text, last) !== undefined) return `${text.slice(0, at)}${member},${text.slice(at)}`
  return `${text.slice(0, endOf(last))},${text.slice(endOf(last), at)}${member}${text.slice(at)}`
}

/** Also removes the parents that it leaves empty. */
export function removeValue(text: string, path: JSONPath): string {
  const value = findNodeAtLocation(treeOf(text), path)!
  const member = value.parent!.type === 'property' ? value.parent! : value
  const parent = member.parent!
  const before = parent.children![parent.children!.indexOf(member) - 1]
  const comma = commaAfter(text, member) ?? (before && commaAfter(text, before))
  const head = text.slice(0, member.offset).trimEnd()
  // A line break stays if it may end a comment, and something else follows on the member's line.
  const followsComment =
    head.slice(head.lastIndexOf('\n') + 1).includes('//') &&
    text.slice(head.length, member.offset).includes('\n')
  const keepsBreak = followsComment && !/^,?[ \t]*\r?\n/.test(text.slice(endOf(member)))
  const start = keepsBreak ? member.offset : head.length
  const cuts = [[start, endOf(member)], ...(comma === undefined ? [] : [[comma, comma + 1]])]
  const rest = cuts
    .toSorted(([left], [right]) => right! - left!)
    .reduce((kept, [from, to]) => kept.slice(0, from) + kept.slice(to), text)

  const close = endOf(parent) - 1 - (text.length - rest.length)
  if (rest.slice(parent.offset + 1, close).trim() !== '') return rest
  return path.length > 1
    ? removeValue(rest, path.slice(0, -1))
    : rest.slice(0, parent.offset + 1) + rest.slice(close)
}

const endOf = (node: Node) => node.offset + node.length

function indentAt(text: string, offset: number): string {
  return /^[ \t]*/.exec(text.slice(text.lastIndexOf('\n', offset) + 1))![0]
}

function commaAfter(text: string, node: Node): number | undefined {
  const scanner = createScanner(text, true)
  scanner.setPosition(endOf(node))
  scanner.scan()
  return text[scanner.getTokenOffset()] === ',' ? scanner.getTokenOffset() : undefined
}
