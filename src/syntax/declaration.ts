/** What a declaration is, for outlines, `read` with `symbol`, the names in `edit`, and `lsp` without a server. */
import type { LineRange } from '../text/line-map.ts'
import type { Position } from '../text/spans.ts'

export type DeclarationKind =
  | 'function'
  | 'method'
  | 'class'
  | 'interface'
  | 'struct'
  | 'enum'
  | 'type'
  | 'module'
  | 'macro'
  | 'variable'
  /** A field, a property, or a member of an enum or an interface. */
  | 'member'
  /** What has a label and no name: a test, an `impl`, a CSS rule, an HTML element. */
  | 'block'
  /** A key of JSON, YAML or TOML, or an item of one of their lists. */
  | 'key'
  /** A Markdown heading, with all that is under it. */
  | 'section'

/** `from` and `to` take in its doc comment, decorators, attributes and `export`, and no empty line at either end. */
export interface Extent extends LineRange {
  /** The whole lines inside it. Absent if it has no body, or one that shares a line with its header or its closer. */
  readonly body?: LineRange
  /** In Python, the lines of the body that its docstring takes up, with the empty ones below it. */
  readonly docstring?: LineRange
  /** Present if the body is a list of values, such as an array. `end` is just past its last value, unless it is empty. */
  readonly values?: { readonly end?: Position; readonly hasLastComma: boolean }
  /** Other code stands on its first or its last line. */
  readonly sharesLine: boolean
  /** Present if commas part it from its neighbours, as in JSON. */
  readonly listItem?: {
    /** The lines of its list, with the brackets. One declaration can hold several lists. */
    readonly list: LineRange
    /** Just past its last character. */
    readonly end: Position
    readonly comma?: Position
    /** The comma of the item before it. */
    readonly commaBefore?: Position
  }
  /** The statement that holds its keyword, if it shares one with others, as in Go's `type (…)`. Its lines mean nothing outside it. */
  readonly group?: LineRange
}

/** `line` and `column` are where its name stands. */
export interface Declaration extends Extent, Position {
  readonly name: string
  /** The qualified name, such as `['Reader', 'next']`. An item of a list is named by its index, from 0. */
  readonly path: readonly string[]
  /** Another way to name it, such as `impl Display for Box`. */
  readonly alias?: string
  readonly kind: DeclarationKind
  /** How many declarations enclose it. */
  readonly depth: number
  /** The index of the innermost of those, among the file's declarations. */
  readonly parent?: number
  /** It is inside a function. Of these, only functions and types are listed. */
  readonly isLocal: boolean
  /** The text does not parse there, so its extent is a guess. */
  readonly isBroken: boolean
}

export interface Structure {
  /** In the order of the text. */
  readonly declarations: readonly Declaration[]
  /** Only some names were asked for. The declarations that fit them are here, with those that enclose them. */
  readonly isPartial?: boolean
  /** The lines that start inside a string. To indent them would change its value. */
  readonly strings: readonly LineRange[]
  /** Where the text does not parse. */
  readonly errors: readonly LineRange[]
}
