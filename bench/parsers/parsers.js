// Independent parsers. Each gives `{ path, name, first, last }` for the declarations of some files, with one-based lines.
// Some add `body`, the first and the last line of the statements or members inside.
import { execFileSync } from 'node:child_process'
import { cpSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { temporaryFolder } from '../../harness/driver/home.js'
import { equipment } from '../../test/support/cli.js'

const here = (name) => join(import.meta.dirname, name)

function byProgram(program, words, paths) {
  const options = { input: paths.join('\n'), encoding: 'utf8', maxBuffer: 1 << 28 }
  return execFileSync(program, words, options)
    .split('\n')
    .filter(Boolean)
    .map((row) => row.split('\t'))
    .map(([path, name, first, last, ...body]) => ({
      path,
      name,
      first: Number(first),
      last: Number(last),
      body: body.map(Number),
    }))
}

/** `find` gets a file's text, and a function to call with each name and its offsets. */
const byLibrary = (find) => async (paths) => {
  const found = []
  for (const path of paths) {
    const text = readFileSync(path, 'utf8')
    const breaks = Array.from(text.matchAll(/\n/g), ({ index }) => index)
    const lineAt = (offset) => breaks.findLastIndex((index) => index < offset) + 2
    const add = (name, start, end, body = []) => {
      const last = lineAt(start + text.slice(start, end).trimEnd().length)
      found.push({ path, name, first: lineAt(start), last, body: body.map(lineAt) })
    }
    await find(text, add, path)
  }
  return found
}

const typescript = byLibrary((text, add, path) => {
  const ts = equipment('typescript')
  const visit = (node) => {
    const variables = ts.isVariableStatement(node) ? node.declarationList.declarations : []
    const { name } = variables.length === 1 ? variables[0] : node
    const doc = node.jsDoc?.at(-1)
    // TypeScript also takes a file's heading, or a comment above an empty line, for a doc comment.
    const hasDoc =
      doc && doc.pos > 0 && /^[ \t]*\r?\n?[ \t]*$/.test(text.slice(doc.end, node.getStart()))
    const inner = node.members ?? (node.body ?? variables[0]?.initializer?.body)?.statements
    const body = inner?.length ? [inner[0].getStart(), inner.at(-1).end] : []
    const hasOwnLines =
      body.length > 0 &&
      text.slice(inner.pos, body[0]).includes('\n') &&
      text.slice(body[1], node.end).includes('\n')
    if (name?.text)
      add(name.text, hasDoc ? doc.pos : node.getStart(), node.end, hasOwnLines ? body : [])
    for (const member of node.members ??
      node.body?.statements?.filter(() => ts.isModuleDeclaration(node)) ??
      [])
      visit(member)
  }
  ts.createSourceFile(path, text, ts.ScriptTarget.Latest, true).statements.forEach(visit)
})

/** JSON is YAML too. */
const yaml = byLibrary((text, add) => {
  const { parseAllDocuments, visit, isCollection } = equipment('yaml')
  // A collection's range takes in the comments after it.
  const endOf = (node) => {
    const last = isCollection(node) && !node.flow ? node.items.at(-1) : undefined
    return last ? endOf('key' in last ? (last.value ?? last.key) : last) : node.range[1]
  }
  for (const document of parseAllDocuments(text).filter(({ errors }) => errors.length === 0))
    visit(document, {
      Pair(_, { key, value }) {
        if (key?.source && value) add(key.source, key.range[0], endOf(value))
      },
    })
})

const markdown = byLibrary(async (text, add) => {
  const { parsers } = equipment('prettier/plugins/markdown')
  const { children } = await parsers.markdown.parse(text, {})
  for (const [index, node] of children.entries()) {
    if (node.type !== 'heading') continue
    const next = children
      .slice(index + 1)
      .find((other) => other.type === 'heading' && other.depth <= node.depth)
    add(undefined, node.position.start.offset, next?.position.start.offset ?? text.length)
  }
})

function rust(paths) {
  const folder = temporaryFolder('syn')
  cpSync(here('rust'), folder, { recursive: true })
  const debian = [
    '--config=source.crates-io.replace-with="debian"',
    '--config=source.debian.directory="/usr/share/cargo/registry"',
  ]
  return byProgram(
    'cargo',
    ['run', '--quiet', ...debian, `--manifest-path=${folder}/Cargo.toml`],
    paths,
  )
}

/** Debian's `python3-clang` is for the system's Python. */
const clang = (paths, root) =>
  byProgram('/usr/bin/python3', [here('declarations-c.py'), root], paths)

export const PARSERS = {
  typescript,
  tsx: typescript,
  javascript: typescript,
  python: (paths) => byProgram('python3', [here('declarations.py')], paths),
  go: (paths) => byProgram('go', ['run', here('declarations.go')], paths),
  rust,
  java: (paths) => byProgram('java', [here('Declarations.java')], paths),
  c: clang,
  cpp: clang,
  json: yaml,
  yaml,
  markdown,
}
