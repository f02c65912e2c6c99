/** Which nodes of each grammar declare something. */
import type { Rule } from '@ast-grep/napi'
import type { DeclarationKind } from '../declaration.ts'
import type { Language } from '../languages.ts'
import type { Node } from './grammars.ts'

/** Node kinds, separated by spaces. `a>b` is a `b` right inside an `a`. */
type Table = Partial<Record<DeclarationKind, string>>

const JAVASCRIPT: Table = {
  function: 'function_declaration generator_function_declaration',
  method: 'method_definition',
  class: 'class_declaration',
  variable: 'variable_declarator',
  member: 'field_definition pair',
  block: 'expression_statement export_statement',
}

const TYPESCRIPT: Table = {
  ...JAVASCRIPT,
  function: `${JAVASCRIPT.function} function_signature`,
  method: 'method_definition abstract_method_signature method_signature',
  class: 'class_declaration abstract_class_declaration',
  interface: 'interface_declaration',
  enum: 'enum_declaration',
  type: 'type_alias_declaration',
  module: 'internal_module module',
  member:
    'public_field_definition property_signature enum_assignment enum_body>property_identifier pair',
}

const C: Table = {
  function: 'function_definition',
  struct: 'struct_specifier union_specifier',
  enum: 'enum_specifier',
  type: 'type_definition',
  macro: 'preproc_def preproc_function_def',
  variable: 'declaration',
  member: 'field_declaration enumerator',
}

export const DECLARATION_KINDS: Readonly<Record<Language, Table>> = {
  typescript: TYPESCRIPT,
  tsx: TYPESCRIPT,
  javascript: JAVASCRIPT,
  python: {
    function: 'function_definition',
    class: 'class_definition',
    type: 'type_alias_statement',
    variable: 'assignment',
  },
  go: {
    function: 'function_declaration',
    method: 'method_declaration method_elem',
    type: 'type_spec type_alias',
    variable: 'const_spec var_spec',
    member: 'field_declaration',
  },
  rust: {
    function: 'function_item function_signature_item',
    interface: 'trait_item',
    struct: 'struct_item union_item',
    enum: 'enum_item',
    type: 'type_item associated_type',
    module: 'mod_item',
    macro: 'macro_definition',
    variable: 'const_item static_item',
    member: 'field_declaration enum_variant',
    block: 'impl_item',
  },
  java: {
    method:
      'method_declaration constructor_declaration compact_constructor_declaration annotation_type_element_declaration',
    class: 'class_declaration record_declaration',
    interface: 'interface_declaration annotation_type_declaration',
    enum: 'enum_declaration',
    member: 'field_declaration constant_declaration enum_constant',
  },
  c: C,
  cpp: {
    ...C,
    class: 'class_specifier',
    module: 'namespace_definition',
    type: 'type_definition alias_declaration',
  },
  csharp: {
    function: 'local_function_statement',
    method:
      'method_declaration constructor_declaration destructor_declaration operator_declaration',
    class: 'class_declaration record_declaration',
    interface: 'interface_declaration',
    struct: 'struct_declaration',
    enum: 'enum_declaration',
    type: 'delegate_declaration',
    module: 'namespace_declaration file_scoped_namespace_declaration',
    member:
      'property_declaration field_declaration event_declaration event_field_declaration enum_member_declaration',
  },
  html: { block: 'element script_element style_element' },
  css: { block: 'rule_set media_statement keyframes_statement supports_statement at_rule' },
  json: { key: 'pair object' },
  yaml: { key: 'block_mapping_pair flow_pair block_sequence_item' },
}

/** Other nodes that matter to a declaration. Each grammar has only some of these. */
interface OtherKinds {
  /** Comments, and the attributes and decorators that stand beside a declaration's node. */
  readonly annotations: string
  /** The literals that can run over several lines, and whose indentation is part of their value. */
  readonly strings?: string
  /** Functions without a name. */
  readonly callbacks?: string
}

const OTHER_JAVASCRIPT: OtherKinds = {
  annotations: 'comment decorator',
  strings: 'string template_string',
  callbacks: 'arrow_function function_expression generator_function class_static_block',
}

export const OTHER_KINDS: Readonly<Record<Language, OtherKinds>> = {
  typescript: OTHER_JAVASCRIPT,
  tsx: OTHER_JAVASCRIPT,
  javascript: OTHER_JAVASCRIPT,
  python: { annotations: 'comment', strings: 'string' },
  go: { annotations: 'comment', strings: 'raw_string_literal', callbacks: 'func_literal' },
  rust: {
    annotations: 'line_comment block_comment attribute_item',
    strings: 'string_literal raw_string_literal',
    callbacks: 'closure_expression',
  },
  java: {
    annotations: 'line_comment block_comment',
    strings: 'string_literal',
    callbacks: 'lambda_expression static_initializer',
  },
  c: { annotations: 'comment', strings: 'string_literal' },
  cpp: {
    annotations: 'comment',
    strings: 'string_literal raw_string_literal',
    callbacks: 'lambda_expression',
  },
  csharp: {
    annotations: 'comment',
    strings: 'verbatim_string_literal raw_string_literal interpolated_string_expression',
    callbacks: 'lambda_expression accessor_declaration',
  },
  html: { annotations: 'comment', strings: 'quoted_attribute_value' },
  css: { annotations: 'comment', strings: 'string_value' },
  json: { annotations: 'comment' },
  yaml: { annotations: 'comment' },
}

/** A rule for the nodes of any of these kinds, which are written as in a table. */
export function ruleFor(...kinds: string[]): Rule {
  const any = kinds
    .join(' ')
    .match(/\S+/g)!
    .map((entry) => {
      const [kind, parent] = entry.split('>').toReversed()
      return { kind: kind!, ...(parent && { inside: { kind: parent } }) }
    })
  return { any }
}

/** The strings in `node` that run over several lines, and in HTML the elements that keep their blanks. */
export function findLongStrings(language: Language, node: Node): Node[] {
  const { strings } = OTHER_KINDS[language]
  if (!strings) return []
  const elements =
    language === 'html' ? [{ kind: 'element', regex: '(?i)^<(?:pre|textarea)[\\s>]' }] : []
  return node.findAll({ rule: { any: [ruleFor(strings), ...elements], regex: '\n' } })
}
