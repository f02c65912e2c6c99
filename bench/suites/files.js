// read, edit and write beside dsh's built-ins, through its tool runtime. Takes a git repository as its corpus.
import { appendFileSync, readFileSync, renameSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { corpusFolder, sourceLines } from '../corpus.js'
import { inHost } from '../in-host.js'
import { geometricMean, printTable, sideBySide } from '../measure.js'

const SIZES = [200, 2000, 20_000, 200_000]
const MARKS = Array.from({ length: 20 }, (_, index) => index)
const markLine = (mark, value) => `// mark ${mark} = ${value};`

export async function run([repository]) {
  const folder = corpusFolder(repository)
  const rows = await inHost(
    import.meta.url,
    { folder, names: [...Object.keys(CASES), FLOOR] },
    { settings: { syntax_check: false } },
  )
  const checked = await inHost(import.meta.url, { folder, names: ['`edit` by anchor'] })
  const ratios = rows
    .slice(0, -1)
    .flatMap(([, ...cells]) => cells.map(({ ours, builtIn }) => ours / builtIn))
  const cell = ({ ours, builtIn }) =>
    `${(ours / builtIn).toFixed(2)} (${ours.toFixed(1)} / ${builtIn.toFixed(1)})`
  printTable(
    'Ratio (Linework / built-in), journal on',
    ['lines', ...SIZES.map(String)],
    [...rows, ['`edit` by anchor, syntax check on', ...checked[0].slice(1)]].map(
      ([name, ...cells]) => [name, ...cells.map(cell)],
    ),
  )
  console.log(
    `\nWithout the last two rows: geometric mean ${geometricMean(ratios).toFixed(2)}, worst ${Math.max(...ratios).toFixed(2)}.`,
  )
}

/** A file of real lines with twenty unique ones spread through it, which the edits change. */
class Subject {
  constructor(call, workspace, source, size) {
    Object.assign(this, { call, workspace, source, size, start: 0, made: 0 })
  }

  lineOf = (mark) => Math.floor(((mark + 0.5) * this.lines.length) / MARKS.length)

  get text() {
    for (const mark of MARKS) this.lines[this.lineOf(mark)] = markLine(mark, this.values[mark])
    return `${this.lines.join('\n')}\n`
  }

  /** A new name, and the next lines of the source, so that nothing is known of it. The last one stays, or this could be its rename. */
  create() {
    if (this.start + this.size > this.source.length) this.start = 0
    this.lines = this.source.slice(this.start, (this.start += this.size))
    this.file_path = join(this.workspace, `file-${crypto.randomUUID()}.ts`)
    this.values = MARKS.map(() => crypto.randomUUID().slice(0, 8))
    writeFileSync(this.file_path, this.text)
  }

  read = (window) => this.call('read', { file_path: this.file_path, ...window })

  literal(mark) {
    return {
      old_string: markLine(mark, this.values[mark]),
      new_string: markLine(mark, (this.values[mark] = ++this.made)),
    }
  }

  async anchored(mark) {
    const [replace] = (await this.read({ offset: this.lineOf(mark) + 1, limit: 1 })).value.anchors
    return { replace, text: this.literal(mark).new_string }
  }

  /** Readies the calls, and returns the work of making them. */
  edits(...calls) {
    return async () => {
      for (const each of calls) await this.call('edit', { file_path: this.file_path, ...each })
    }
  }
}

const literalEdit = (subject) => subject.edits(subject.literal(10))
const changedOutside = (subject) => (
  subject.literal(3),
  writeFileSync(subject.file_path, subject.text),
  literalEdit(subject)
)
const twentyCalls = (subject) => subject.edits(...MARKS.map((mark) => subject.literal(mark)))

/** Each case readies its work for the built-in and, where ours is called another way, for ours. They run in this order. */
const CASES = {
  '`read`, first time': [(subject) => (subject.create(), subject.read)],
  '`read` again': [(subject) => subject.read],
  '`edit`, first of a file': [
    async (subject) => (subject.create(), await subject.read(), literalEdit(subject)),
  ],
  '`edit` by `old_string`': [literalEdit],
  '`edit` by anchor': [
    literalEdit,
    async (subject) => subject.edits({ edits: [await subject.anchored(10)] }),
  ],
  '`edit` after an outside change, which the built-in must read again': [
    (subject) => {
      const edit = changedOutside(subject)
      return () => subject.read({ limit: 1 }).then(edit)
    },
    (subject) => changedOutside(subject),
  ],
  '20 edits, ours in one call': [
    twentyCalls,
    async (subject) =>
      subject.edits({ edits: await Promise.all(MARKS.map((mark) => subject.anchored(mark))) }),
  ],
  '`write` of a small change': [
    (subject) => {
      subject.literal(10)
      const content = subject.text
      return () => subject.call('write', { file_path: subject.file_path, content })
    },
  ],
}

const FLOOR = 'floor of an `edit`: read, sync a journal line, write, rename'
const bareEdit =
  ({ file_path, workspace }) =>
  () => {
    const bytes = readFileSync(file_path)
    appendFileSync(join(workspace, 'journal'), 'entry\n', { flush: true })
    writeFileSync(`${file_path}.tmp`, bytes)
    renameSync(`${file_path}.tmp`, file_path)
  }

export async function measure({ ours, builtIn }, { folder, workspace, names }) {
  const rows = names.map((name) => [name])
  const source = sourceLines(folder, SIZES.at(-1))
  for (const size of SIZES) {
    const [ourSubject, theirSubject] = [ours, builtIn].map(
      (call) => new Subject(call, workspace, source, size),
    )
    for (const subject of [ourSubject, theirSubject]) await (subject.create(), subject.read())
    for (const [index, [theirWay, ourWay = theirWay]] of names
      .map((name) => CASES[name] ?? [literalEdit, bareEdit])
      .entries()) {
      const rounds =
        size === SIZES.at(-1)
          ? { rounds: theirWay === twentyCalls ? 3 : 7, warmUps: 1 }
          : { rounds: size > 2000 ? 11 : 41, warmUps: 5 }
      rows[index].push(
        await sideBySide(
          { ours: () => ourWay(ourSubject), builtIn: () => theirWay(theirSubject) },
          rounds,
        ),
      )
    }
  }
  return rows
}
