// A language server for what the real ones will not do on request: hang, crash, index for ever, or send bad edits.
// It takes every occurrence of a word in its open files for one symbol, and every line with "BAD" for an error.
import { appendFileSync, existsSync, writeFileSync } from 'node:fs'
import { pathToFileURL } from 'node:url'
import { createMessageConnection } from 'vscode-jsonrpc/node'

const [log, scriptText] = process.argv.slice(2)
const script = JSON.parse(scriptText)
const record = (kind, more) => appendFileSync(log, `${JSON.stringify({ kind, ...more })}\n`)
record('start', {
  pid: process.pid,
  cwd: process.cwd(),
  path: process.env.PATH,
  names: Object.keys(process.env),
})
if (script.crash) {
  console.error('Error: no toolchain')
  process.exit(3)
}
if (script.stubborn) setInterval(() => undefined, 1000)

const connection = createMessageConnection(process.stdin, process.stdout)
const texts = new Map()
const never = new Promise(() => undefined)
let isIndexing = Boolean(script.indexing)

const linesOf = (uri) => texts.get(uri).split(/\r\n?|\n/)
const rangeAt = (line, from, to) => ({
  start: { line, character: from },
  end: { line, character: to },
})
function occurrences({ textDocument, position }) {
  const words = (text) => [...text.matchAll(/\w+/g)]
  const [word] = words(linesOf(textDocument.uri)[position.line]).find(
    (match) => match.index === position.character,
  )
  return (isIndexing ? [textDocument.uri] : [...texts.keys()]).flatMap((uri) =>
    linesOf(uri).flatMap((text, line) =>
      words(text)
        .filter(([found]) => found === word)
        .map(({ index }) => ({ uri, range: rangeAt(line, index, index + word.length) })),
    ),
  )
}
function learn({ uri, version }, text) {
  texts.set(uri, text)
  const diagnostics = linesOf(uri).flatMap((content, line) =>
    content.includes('BAD')
      ? [{ range: rangeAt(line, 0, 1), message: 'bad word', severity: 1 }]
      : [],
  )
  if (script.mute) return
  if (script.waitsFor && !existsSync(script.waitsFor))
    return void setTimeout(() => texts.get(uri) === text && learn({ uri, version }, text), 20)
  connection.sendNotification('textDocument/publishDiagnostics', { uri, version, diagnostics })
  connection.sendNotification('textDocument/publishDiagnostics', {
    uri,
    version: version + 1000,
    diagnostics: [{ range: rangeAt(0, 0, 1), message: 'of another version' }],
  })
}

connection.onRequest('initialize', () => ({
  capabilities: {
    hoverProvider: true,
    referencesProvider: true,
    renameProvider: true,
    documentFormattingProvider: true,
  },
}))
connection.onNotification(
  'initialized',
  () =>
    isIndexing &&
    connection.sendRequest('window/workDoneProgress/create', { token: 1 }).then(startIndexing),
)
function startIndexing() {
  connection.sendNotification('$/progress', {
    token: 1,
    value: { kind: 'begin', title: 'Indexing' },
  })
  if (script.indexing === 'for ever') return
  setTimeout(() => {
    isIndexing = false
    connection.sendNotification('$/progress', { token: 1, value: { kind: 'end' } })
  }, 300)
}
connection.onNotification('textDocument/didOpen', ({ textDocument }) =>
  learn(textDocument, textDocument.text),
)
connection.onNotification('textDocument/didChange', ({ textDocument, contentChanges }) =>
  learn(textDocument, contentChanges[0].text),
)
connection.onNotification('workspace/didChangeWatchedFiles', ({ changes }) =>
  record('disk', { changes }),
)
connection.onRequest('textDocument/references', occurrences)
connection.onRequest('textDocument/formatting', () => script.format)
connection.onRequest('textDocument/hover', async (parameters) => {
  record('hover')
  if (script.hang) return never
  if (script.applyEdit) {
    const edit = {
      changes: { [parameters.textDocument.uri]: [{ range: rangeAt(0, 0, 1), newText: 'X' }] },
    }
    return {
      contents: JSON.stringify(await connection.sendRequest('workspace/applyEdit', { edit })),
    }
  }
  return { contents: 'a word' }
})
connection.onRequest('textDocument/rename', (parameters) => {
  if (script.meddle) writeFileSync(...script.meddle)
  const extra = (script.extraEdits ?? []).map(([path, line, from, to, newText]) => ({
    uri: pathToFileURL(path).href,
    range: rangeAt(line, from, to),
    newText,
  }))
  const edits = [...occurrences(parameters), ...extra].map(
    ({ uri, range, newText = parameters.newName }) => ({
      textDocument: { uri, version: null },
      edits: [{ range, newText }],
    }),
  )
  const moves = (script.moves ?? []).map(([from, to]) => ({
    kind: 'rename',
    oldUri: pathToFileURL(from).href,
    newUri: pathToFileURL(to).href,
  }))
  return { documentChanges: [...edits, ...moves, ...(script.extraChanges ?? [])] }
})
connection.onRequest('shutdown', () => (script.stubborn ? never : null))
connection.onNotification('exit', () => process.exit(0))
connection.listen()
