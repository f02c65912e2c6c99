/** Which nodes of each grammar declare something. */
import type { Language } from '../languages.ts'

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
  /** A key of JSON or YAML. */
  | 'key'

/** Node kinds, separated by spaces. */
type Table = Partial<Record<DeclarationKind, string>>

const JAVASCRIPT: Table = {
  function: 'function_declaration generator_function_declaration',
  method: 'method_definition',
  class: 'class_declaration',
  variable: 'variable_declarator',
  member: 'field_definition',
  block: 'expression_statement export_statement',
}

const TYPESCRIPT: Table = {
  ...JAVASCRIPT,
  function: `${JAVASCRIPT.function} function_signature`,
  method: 'method_definition abstract_method_signature',
  class: 'class_declaration abstract_class_declaration',
  interface: 'interface_declaration',
  enum: 'enum_declaration',
  type: 'type_alias_declaration',
  module: 'internal_module module',
  member: 'public_field_definition property_signature method_signature enum_assignment',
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
    method: 'method_declaration',
    type: 'type_spec type_alias',
    variable: 'const_spec var_spec',
    member: 'field_declaration method_elem',
  },
  rust: {
    function: 'function_item function_signature_item',
    interface: 'trait_item',
    struct: 'struct_item union_item',
    enum: 'enum_item',
    type: 'type_item',
    module: 'mod_item',
    macro: 'macro_definition',
    variable: 'const_item static_item',
    member: 'field_declaration enum_variant',
    block: 'impl_item',
  },
  java: {
    method: 'method_declaration constructor_declaration',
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
    member: 'property_declaration field_declaration enum_member_declaration',
  },
  html: { block: 'element script_element style_element' },
  css: { block: 'rule_set media_statement keyframes_statement supports_statement at_rule' },
  json: { key: 'pair' },
  yaml: { key: 'block_mapping_pair' },
}
