/** What fits YAML's grammar, and its readers still refuse: an alias without an anchor, and a key that a mapping has twice. */
import { clip } from '../../text/words.ts'
import { ruleFor } from './declaration-kinds.ts'
import type { Node } from './grammars.ts'
import type { ParseError } from './parse-errors.ts'

const MAX_NAME_LENGTH = 40

export function findYamlErrors(root: Node): ParseError[] {
  const errors: ParseError[] = []
  const add = (node: Node, problem: string) => {
    const { line } = node.range().start
    errors.push({
      from: line,
      to: line + 1,
      what: `\`${clip(node.text(), MAX_NAME_LENGTH)}\` ${problem}`,
    })
  }
  const anchors = new Set<string>()
  for (const node of root.findAll({
    rule: ruleFor('document anchor alias block_mapping flow_mapping'),
  })) {
    const kind = node.kind()
    if (kind === 'document') anchors.clear()
    else if (kind === 'anchor') anchors.add(node.text().slice(1))
    else if (kind !== 'alias') for (const key of repeatedKeys(node)) add(key, 'is a key twice')
    else if (!anchors.has(node.text().slice(1))) add(node, 'has no anchor above it')
  }
  return errors.toSorted((one, other) => one.from - other.from)
}

function repeatedKeys(mapping: Node): Node[] {
  const keys = mapping.namedChildren().flatMap((pair) => pair.field('key') ?? [])
  const byName = Map.groupBy(keys, (key) => key.text().replace(/^(["'])(\D.*)\1$/, '$2'))
  // Many readers take several merge keys.
  byName.delete('<<')
  return [...byName.values()].flatMap((same) => same.slice(1))
}
