/** The host highlights only inside its own blocks, which have no room for anchors or marks. The colours are still its own. */
import bash from 'refractor/bash'
import { refractor } from 'refractor/core'
import cpp from 'refractor/cpp'
import csharp from 'refractor/csharp'
import css from 'refractor/css'
import go from 'refractor/go'
import java from 'refractor/java'
import json from 'refractor/json'
import kotlin from 'refractor/kotlin'
import lua from 'refractor/lua'
import markdown from 'refractor/markdown'
import php from 'refractor/php'
import python from 'refractor/python'
import ruby from 'refractor/ruby'
import rust from 'refractor/rust'
import sql from 'refractor/sql'
import swift from 'refractor/swift'
import toml from 'refractor/toml'
import tsx from 'refractor/tsx'
import yaml from 'refractor/yaml'

for (const grammar of [
  bash,
  cpp,
  csharp,
  css,
  go,
  java,
  json,
  kotlin,
  lua,
  markdown,
  php,
  python,
  ruby,
  rust,
  sql,
  swift,
  toml,
  tsx,
  yaml,
])
  refractor.register(grammar)
refractor.alias({
  javascript: ['mjs', 'cjs'],
  typescript: ['mts', 'cts'],
  c: ['h'],
  cpp: ['cc', 'cxx', 'hpp'],
  rust: ['rs'],
  json: ['jsonc'],
  bash: ['zsh'],
  css: ['scss', 'less'],
})

/** The host's colours, each with the token types that take it. */
const COLOURS = {
  comment: 'comment prolog doctype',
  'string-expression': 'string char attr-value regex template-string',
  keyword: 'keyword operator important atrule',
  constant: 'number boolean constant builtin property symbol key',
  function: 'function class-name tag selector attr-name title',
  punctuation: 'punctuation interpolation',
}
const COLOUR_OF = new Map(
  Object.entries(COLOURS).flatMap(([colour, types]) =>
    types.split(' ').map((type) => [type, colour] as const),
  ),
)

/** Grammars are regular expressions, which can take quadratic time on one long line. */
const MAX_HIGHLIGHTED_LENGTH = 1000

export interface Token {
  readonly text: string
  readonly colour?: string | undefined
}

type Nodes = ReturnType<typeof refractor.highlight>['children']

/** The tokens of each of these neighbouring lines. */
export function highlight(path: string, lines: readonly string[]): Token[][] {
  const language = path.slice(path.lastIndexOf('.') + 1).toLowerCase()
  const tokens: Token[][] = [[]]
  const collect = (nodes: Nodes, colour: string | undefined) => {
    for (const node of nodes) {
      if (node.type === 'element')
        collect(
          node.children,
          (node.properties.className as string[])
            .map((type) => COLOUR_OF.get(type))
            .find(Boolean) ?? colour,
        )
      if (node.type !== 'text') continue
      for (const [index, text] of node.value.split('\n').entries()) {
        if (index > 0) tokens.push([])
        tokens.at(-1)!.push({ text, colour })
      }
    }
  }
  if (refractor.listLanguages().includes(language)) {
    collect(
      refractor.highlight(
        lines.map((line) => (line.length > MAX_HIGHLIGHTED_LENGTH ? '' : line)).join('\n'),
        language,
      ).children,
      undefined,
    )
  }
  return lines.map((text, index) =>
    tokens[index]?.map((token) => token.text).join('') === text ? tokens[index] : [{ text }],
  )
}
