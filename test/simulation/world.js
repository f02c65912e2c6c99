// The model: which lines exist, who wrote each, and what each session has been shown.
// Every line is a declaration with a number of its own, `const v12 = f(a,b)`, so the files alone say which lines are there.
import assert from 'node:assert/strict'
import { readdirSync, readFileSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { commitAll } from '../support/git.js'
import { seeded } from '../support/random.js'
import { scratchFolder } from '../support/scratch.js'

/** A line's text without its layout. */
export const keyOf = (text) => text.replace(/[\s;]/g, '')

/** Thrown once two lines read the same. The model can no longer tell them apart, so the run ends there. */
export class Twins extends Error {}

export class World {
  /** The line that each key stands for now: `{ key, author }`. A line that is typed again is another object. */
  lines = new Map()
  /** The lines as they were at the last commit. */
  committed = new Map()
  log = []
  /** The lines that have gone, the latest first. */
  #gone = []
  #made = 0

  constructor(seed, counts) {
    this.random = seeded(seed)
    this.counts = counts
    this.folder = scratchFolder()
    this.root = this.folder.root
    this.ending = this.random.pick(['\n', '\n', '\r\n'])
    for (const name of ['a.js', 'b.js', 'lib/c.js'])
      this.folder.put(name, this.join(this.newTexts(6 + this.random.below(10))))
    this.adopt(undefined)
    this.commit()
  }

  count(event) {
    this.counts[event] = (this.counts[event] ?? 0) + 1
  }

  newTexts(count = 1 + this.random.below(3)) {
    return Array.from({ length: count }, () => `const v${++this.#made} = f(a,b)`)
  }

  newName() {
    return `${this.random.pick(['', 'lib/', 'new/é '])}n${++this.#made}.js`
  }

  join(texts) {
    return texts.map((text) => text + this.ending).join('')
  }

  /** Every file outside `.git` with its text, a stray one too. */
  bytes() {
    const names = readdirSync(this.root, { recursive: true }).filter(
      (name) => !/^\.git(?:\/|$)/.test(name) && statSync(join(this.root, name)).isFile(),
    )
    return Object.fromEntries(
      names.toSorted().map((name) => [name, readFileSync(join(this.root, name), 'utf8')]),
    )
  }

  /** Each file's lines. */
  tree() {
    return Object.fromEntries(
      Object.entries(this.bytes()).map(([name, text]) => [name, text.split(/\r?\n/).slice(0, -1)]),
    )
  }

  keys() {
    return Object.values(this.tree()).flat().map(keyOf)
  }

  /** A file that has lines, and those lines. */
  pickFile() {
    return (
      this.random.pick(Object.entries(this.tree()).filter(([, texts]) => texts.length > 0)) ?? []
    )
  }

  everyLine() {
    return [...this.lines.values(), ...this.#gone]
  }

  commit() {
    commitAll(this.root)
    this.committed = new Map(this.lines)
  }

  /** Takes over the lines on disk. A new one is one of `known` coming back, or else `author`'s. Returns what came and went. */
  adopt(author, known = []) {
    const keys = this.keys()
    if (new Set(keys).size < keys.length) throw new Twins()
    const before = this.lines
    const lineFor = (key) =>
      before.get(key) ?? known.find((line) => line.key === key) ?? { key, author }
    this.lines = new Map(keys.map((key) => [key, lineFor(key)]))
    const removed = [...before.values()].filter(({ key }) => !this.lines.has(key))
    for (const line of removed) line.hasLeft = true
    this.#gone.unshift(...removed)
    return { added: [...this.lines.values()].filter(({ key }) => !before.has(key)), removed }
  }

  /** Runs a call. If it is refused, no byte may have changed. */
  async attempt(label, call) {
    const before = this.bytes()
    const result = await call()
    this.log.push(`${label}\n    -> ${result.text.split('\n', 3).join(' / ')}`)
    assert.notEqual(result.code, 'INTERNAL', result.text)
    if (!result.ok) assert.deepEqual(this.bytes(), before, 'a refusal wrote something')
    return { ...result, before }
  }

  /**
   * After `changes` were taken back: their lines are gone, the lines that they removed are back, and every other line is
   * still there, in its old order.
   */
  checkUndone(changes, before) {
    const [added, removed, moved] = ['added', 'removed', 'moved'].map((side) =>
      changes.flatMap((change) => change[side] ?? []),
    )
    const keys = this.keys()
    const isThere = ({ key }) => keys.includes(key)
    for (const line of this.lines.values()) {
      if (!added.includes(line)) assert.ok(isThere(line), `the undo lost ${line.key}`)
      // A line that went and came back unrecorded may be taken for someone else's.
      else if (!line.hasLeft && !removed.includes(line))
        assert.ok(!isThere(line), `the undo left ${line.key}`)
    }
    for (const line of removed)
      assert.ok(isThere(line) || added.includes(line), `the undo did not bring back ${line.key}`)
    const mayReturn = new Set([...removed, ...moved].map(({ key }) => key))
    for (const key of keys)
      assert.ok(this.lines.has(key) || mayReturn.has(key), `the undo made up ${key}`)
    const stays = (key) =>
      keys.includes(key) && !mayReturn.has(key) && !added.some((line) => line.key === key)
    const order = keys.filter(stays).join()
    for (const text of Object.values(before))
      assert.ok(
        order.includes(text.split('\n').map(keyOf).filter(stays).join()),
        'the undo reordered other lines',
      )
    return { ...this.adopt(undefined, [...removed, ...moved]), moved }
  }
}
