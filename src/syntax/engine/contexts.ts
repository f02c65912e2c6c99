/** The code that a pattern is set in to be parsed. A method, say, is no whole file, and at the top of one Go and C take a call for a type. */
import type { Language } from '../languages.ts'

export interface Context {
  readonly opening: string
  readonly closing: string
  /** Only for such patterns, where the grammar would also take others and misread them. */
  readonly when?: RegExp
  /** The node also holds the `;` that `closing` starts with. */
  readonly holdsSemicolon?: true
}

export const ALONE: Context = { opening: '', closing: '' }

const IN_OBJECT: Context = {
  opening: 'x = {\n',
  closing: '\n}',
  when: /^(?:[\w$]+|"[^"]*"|'[^']*')\s*:/,
}
const IN_CLASS: Context = { opening: 'class C {\n', closing: '\n}' }
const IN_METHOD: Context = { opening: 'class C { void f() {\n', closing: ';\n} }' }
const BEFORE_CLASS: Context = { opening: '', closing: ' class C {}', when: /^@/ }
/** Alone, `List<$T>` is read as an expression, or not at all. */
const GENERIC = /^[\w$.:]+<.*>$/
const AS_ALIAS: Context = { opening: 'type T = ', closing: ';', when: GENERIC }
const SCRIPT: readonly Context[] = [
  IN_OBJECT,
  ALONE,
  { ...IN_CLASS, when: /^(?!(?:if|for|while|switch|catch)\b)/ },
  BEFORE_CLASS,
]
const C: readonly Context[] = [
  { opening: 'void f() {\n', closing: ';\n}' },
  ALONE,
  { opening: 'int x = ', closing: ';' },
]

/** Tried in order, until the pattern parses. */
export const CONTEXTS: Readonly<Record<Language, readonly Context[]>> = {
  typescript: [AS_ALIAS, ...SCRIPT],
  tsx: [AS_ALIAS, ...SCRIPT],
  javascript: SCRIPT,
  python: [ALONE, { opening: '', closing: '\ndef f(): pass', when: /^@/ }],
  go: [{ opening: 'func f() {\n', closing: '\n}', when: /^(?!func\s)/ }, ALONE],
  rust: [ALONE, { opening: 'fn f() {\n', closing: ';\n}' }, { opening: 'type T = ', closing: ';' }],
  java: [
    ALONE,
    IN_METHOD,
    IN_CLASS,
    BEFORE_CLASS,
    { opening: 'class C { ', closing: ' x; }', when: GENERIC },
  ],
  c: C,
  cpp: [{ opening: '', closing: ' x;', when: GENERIC }, ...C],
  csharp: [
    {
      ...IN_CLASS,
      when: /^(?:public|private|protected|internal|static|override|virtual|async|void)\b/,
    },
    ALONE,
    IN_METHOD,
    { opening: 'class C { object o = ', closing: '; }' },
  ],
  html: [{ opening: '<a ', closing: '>', when: /^[\w$:-]+=/ }, ALONE],
  css: [
    { opening: 'a {\n', closing: '\n}' },
    ALONE,
    { opening: '', closing: ' {}' },
    { opening: 'a { b: ', closing: '; }' },
  ],
  json: [IN_OBJECT, { opening: 'x = ', closing: '' }, ALONE],
  yaml: [ALONE],
}

/** With no name of its own, as in `$A[$B]`, a pattern is not meant for a type. */
const TYPE_LIKE = /(?<![$\w])[A-Za-z]|\[\]|</
const asType = (opening: string, closing: string): Context => ({
  opening,
  closing,
  when: TYPE_LIKE,
})
/** `id: string`, but not `timeout: $VALUE`, whose rewrite would put a value in place of a type. */
const TYPED_NAME = /^[\w$]+\??\s*:(?!\s*\$+[A-Z0-9_]*$)/
/** The statements and clauses of C's family, in a function that `opening` and `closing` make. */
const clauses = (opening: string, closing: string): Context[] => [
  { opening, closing: `;${closing}`, when: /^(?:throw|return)\b.*[^;]$/s, holdsSemicolon: true },
  { opening: `${opening}try {}\n`, closing, when: /^(?:catch|finally)\b/ },
  { opening: `${opening}if (x) {}\n`, closing, when: /^else\b/ },
  {
    opening: `${opening}switch (x) {\n`,
    closing: `\n}${closing}`,
    when: /^(?:case\b|default\s*:)/,
  },
]
const AS_PARAMETER: Context = {
  opening: 'class C { void f(',
  closing: ') {} }',
  when: /[\w>\]?] +[\w$]+$/,
}
const AS_JSX_ATTRIBUTE: Context = { opening: '<a ', closing: ' />', when: /^[\w$:-]+=[^\s=>]/ }
/** In `{ foo }` a name is a key, and a variable too. */
const SHORTHANDS: readonly Context[] = [
  { opening: 'x = { ', closing: ' }', when: /^[A-Za-z_]\w*$/ },
  { opening: 'let { ', closing: ' } = x', when: /^[A-Za-z_]\w*$/ },
]
const TYPESCRIPT_ROLES: readonly Context[] = [
  ...SHORTHANDS,
  asType('let x: ', ';'),
  { opening: 'function f(', closing: ') {}', when: TYPED_NAME },
  { opening: 'interface I {\n', closing: '\n}', when: TYPED_NAME },
  { ...IN_CLASS, when: TYPED_NAME },
  ...clauses('', ''),
]
const C_ROLES: readonly Context[] = [
  asType('', ' x;'),
  { opening: 'void f(', closing: ') {}', when: /\w[ *&]+[\w$]+$/ },
  ...clauses('void f() {\n', '\n}'),
]

/**
 * The further roles that the same code can have, each with a tree of its own: `List[int]` is an expression and a type, and
 * `a=1` a statement and an argument. A pattern matches in all that it parses in.
 */
export const ROLES: Readonly<Partial<Record<Language, readonly Context[]>>> = {
  typescript: TYPESCRIPT_ROLES,
  tsx: [...TYPESCRIPT_ROLES, AS_JSX_ATTRIBUTE],
  javascript: [...SHORTHANDS, ...clauses('', ''), AS_JSX_ATTRIBUTE],
  python: [
    asType('x: ', ''),
    // As people write them: `a = 1` is a statement.
    { opening: 'f(', closing: ')', when: /^[\w$]+=|^\*|\sfor\s/ },
    { opening: 'def f(', closing: '): pass', when: /^[\w$]+[=:]|^\*/ },
    { opening: 'import ', closing: '', when: /^\w+\.[\w.]+$/ },
    { opening: 'x = {', closing: '}', when: /^["'$].*:/ },
    { opening: 'try: pass\n', closing: '', when: /^(?:except|finally)\b/ },
    { opening: 'if x: pass\n', closing: '', when: /^(?:elif|else)\b/ },
    { opening: 'match x:\n ', closing: '', when: /^case\b/ },
  ],
  go: [
    asType('var x ', '\n'),
    { opening: 'var x = T{', closing: '}\n', when: /^[\w$"]+:(?!=)/ },
    { opening: 'func f(', closing: ') {}', when: /^[\w$]+ +[\w$*[.]/ },
    { opening: 'type T struct {\n', closing: '\n}', when: /^[\w$]+ +[\w$*[]/ },
    { opening: 'func f() { switch x {\n', closing: ' } }', when: /^(?:case\b|default:)/ },
    { opening: 'func f() { switch x.(type) {\n', closing: ' } }', when: /^case\b/ },
    { opening: 'func f() { select {\n', closing: ' } }', when: /^case\b.*<-/ },
  ],
  rust: [
    asType('const X: ', ' = 0;'),
    { opening: 'fn f() { let ', closing: ' = 0; }', when: /^(?:\w+::)*[A-Z]/ },
    { opening: 'fn f() { match x {\n', closing: '\n} }', when: /=>/ },
    { opening: 'const X: T = T { ', closing: ' };', when: /^[\w$]+:(?!:)/ },
    { opening: 'fn f(', closing: ') {}', when: TYPED_NAME },
    { opening: 'struct S { ', closing: ' }', when: TYPED_NAME },
  ],
  java: [
    asType('class C { ', ' x; }'),
    AS_PARAMETER,
    { ...IN_CLASS, when: /^(?:public|private|protected|static|final)\b/ },
    ...clauses('class C { void f() {\n', '\n} }'),
  ],
  c: C_ROLES,
  cpp: C_ROLES,
  csharp: [
    asType('class C { ', ' x; }'),
    { opening: 'class C { object o = f(', closing: '); }', when: /^[\w$]+:(?!:)/ },
    AS_PARAMETER,
    { ...BEFORE_CLASS, when: /^\[/ },
    ...clauses('class C { void f() {\n', '\n} }'),
  ],
}
