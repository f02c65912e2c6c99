/** The code that a pattern is set in to be parsed. A method, say, is no whole file, and at the top of one Go and C take a call for a type. */
import type { Language } from '../languages.ts'

interface Context {
  readonly opening: string
  readonly closing: string
  /** Only for such patterns, where the grammar would also take others and misread them. */
  readonly when?: RegExp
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

/** Tried in order. */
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
