// read, edit and write beside dsh's built-ins, through its tool runtime, with default settings.
// Takes a git repository of TypeScript or JavaScript as its corpus.
import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout } from 'node:timers/promises'
import { corpusFolder, sourceFiles } from '../corpus.js'
import { safeWriter } from '../floor.js'
import { inHost } from '../in-host.js'
import { geometricMean, printTable, sideBySide } from '../measure.js'

const SIZES = [200, 2000, 20_000, 200_000]
const MARKS = Array.from({ length: 20 }, (_, index) => index)
const FIRST_READ = '`read`, first of a file'
const FIRST_EDIT = '`edit`, first of a file'
const MODEL_THINKS_MS = 1000
const PAUSE_MS = 60

export async function run([repository]) {
  const folder = corpusFolder(repository)
  const checked = await inHost(import.meta.url, { folder, names: [...Object.keys(CASES), FLOOR] })
  const unchecked = await inHost(
    import.meta.url,
    { folder, names: [FIRST_EDIT] },
    { settings: { syntax_check: false } },
  )
  const cell = ({ ours, builtIn }) =>
    `${(ours / builtIn).toFixed(2)} (${ours.toFixed(1)} / ${builtIn.toFixed(1)})`
  const rows = { ...checked.rows, [`${FIRST_EDIT}, syntax check off`]: unchecked.rows[FIRST_EDIT] }
  printTable(
    'Ratio (Linework / built-in)',
    ['lines', ...SIZES.map(String)],
    Object.entries(rows).map(([name, cells]) => [name, ...cells.map(cell)]),
  )
  const ratios = [...rows[FIRST_READ], ...rows[FIRST_EDIT]].map(
    ({ ours, builtIn }) => ours / builtIn,
  )
  const [mean, worst] = [geometricMean(ratios), Math.max(...ratios)]
  console.log(
    `\nFirst reads and edits: geometric mean ${mean.toFixed(2)}, worst ${worst.toFixed(2)}.`,
  )
  console.log(
    `The first calls of a new host: read ${cell(checked.cold.read)}, edit ${cell(checked.cold.edit)}.`,
  )
}

/** Whole real files, joined so that the text parses. Twenty of their lines end in a mark, which the edits change. */
class Subject {
  constructor(call, workspace, sources, size) {
    Object.assign(this, { call, workspace, sources, size, next: 0, made: 0 })
  }

  lineOf = (mark) => this.marked[mark]
  markedLine = (mark) => `${this.lines[this.lineOf(mark)]} // ${mark} = ${this.values[mark]};`

  get text() {
    const lines = [...this.lines]
    for (const mark of MARKS) lines[this.lineOf(mark)] = this.markedLine(mark)
    return `${lines.join('\n')}\n`
  }

  /** A new name, and the next files of the corpus, so that nothing is known of it. The last one stays, or this could be its rename. */
  create() {
    const { sources, size } = this
    this.lines = []
    while (this.lines.length < 0.95 * size) {
      const lines = sources[this.next++ % sources.length]
      if (this.lines.length + lines.length <= 1.05 * size) this.lines.push(...lines)
    }
    const code = [...this.lines.keys()].filter((line) => /[;,{)]$/.test(this.lines[line]))
    if (code.length < MARKS.length) return this.create()
    this.marked = MARKS.map((mark) => code[Math.floor(((mark + 0.5) * code.length) / MARKS.length)])
    this.file_path = join(this.workspace, `file-${crypto.randomUUID()}.ts`)
    this.values = MARKS.map(() => crypto.randomUUID().slice(0, 8))
    writeFileSync(this.file_path, this.text)
  }

  read = (window) => this.call('read', { file_path: this.file_path, ...window })

  literal(mark) {
    const old_string = this.markedLine(mark)
    this.values[mark] = ++this.made
    return { old_string, new_string: this.markedLine(mark) }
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
  [FIRST_READ]: [(subject) => (subject.create(), subject.read)],
  '`read` again': [(subject) => subject.read],
  [FIRST_EDIT]: [async (subject) => (subject.create(), await subject.read(), literalEdit(subject))],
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

const FLOOR = 'floor of an `edit`: a tool of dsh that only journals and replaces the file'
const bareEdit =
  ({ call, file_path }) =>
  () =>
    call('bare_edit', { file_path })

/** A model's calls never come back to back. The pause also lets Linework do what it leaves until after an answer. */
async function afterPause(readying) {
  const work = await readying
  await setTimeout(PAUSE_MS)
  return work
}

/** One sample of each, before the JavaScript engine has warmed up to either side. */
async function coldCalls(subjects) {
  const once = (prepare) =>
    sideBySide(
      { ours: () => prepare(subjects.ours), builtIn: () => prepare(subjects.builtIn) },
      { rounds: 1, warmUps: 0 },
    )
  const read = await once(CASES[FIRST_READ][0])
  await setTimeout(MODEL_THINKS_MS)
  return { read, edit: await once(literalEdit) }
}

export async function measure({ ours, builtIn, addTool }, { folder, workspace, names }) {
  const write = safeWriter(join(workspace, 'floor.db'))
  addTool('bare_edit', ({ file_path }) => (write([[file_path, readFileSync(file_path)]]), 'Done.'))
  const sources = [...sourceFiles(folder)]
    .filter(({ path, text }) => /\.[jt]s$/.test(path) && !text.startsWith('#!'))
    .map(({ text }) => text.slice(0, -1).split('\n'))
  const subjectsOf = (size) => ({
    ours: new Subject(ours, workspace, sources, size),
    builtIn: new Subject(builtIn, workspace, sources, size),
  })
  const cold = await coldCalls(subjectsOf(SIZES[0]))
  const rows = Object.fromEntries(names.map((name) => [name, []]))
  for (const size of SIZES) {
    const subjects = subjectsOf(size)
    for (const name of names) {
      const [theirWay, ourWay = theirWay] = CASES[name] ?? [literalEdit, bareEdit]
      const rounds =
        size === SIZES.at(-1)
          ? { rounds: theirWay === twentyCalls ? 3 : 7, warmUps: 1 }
          : { rounds: size > 2000 ? 11 : 31, warmUps: 3 }
      const contenders = {
        ours: () => afterPause(ourWay(subjects.ours)),
        builtIn: () => afterPause(theirWay(subjects.builtIn)),
      }
      rows[name].push(await sideBySide(contenders, rounds))
    }
  }
  return { cold, rows }
}
