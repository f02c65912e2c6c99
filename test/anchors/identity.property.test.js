// The model below knows each line's true identity. Linework sees only text, most of it repeated.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { seeded, seeds } from '../support/random.js'
import { scratch } from '../support/scratch.js'

const COMMON = ['}', '}', '', 'end', '  return x', '  go()']
const FILE = 'a.txt'

class Simulation {
  lines = []
  /** Every anchor ever shown, with the line that it was shown for. */
  anchors = new Map()
  applied = 0
  #made = 0

  constructor(project, random) {
    Object.assign(this, {
      project,
      random,
      ending: random.pick(['\n', '\r\n']),
      uniqueShare: random.pick([0, 0.2, 0.5]),
    })
    this.lines = this.newLines(10 + random.below(random.pick([20, 300])))
    this.save()
  }

  newLines(count) {
    return Array.from({ length: count }, () => ({
      text: this.random.chance(this.uniqueShare)
        ? `unique ${++this.#made}`
        : this.random.pick(COMMON),
    }))
  }

  get text() {
    return this.lines.map((line) => line.text + this.ending).join('')
  }

  save() {
    this.project.put(FILE, this.text)
  }

  learn({ offset, anchors, lines }) {
    anchors.forEach((anchor, index) => {
      const line = this.lines[offset - 1 + index]
      assert.equal(lines[index], line.text)
      assert.equal(
        this.anchors.get(anchor) ?? line,
        line,
        `anchor ${anchor} was given to another line`,
      )
      this.anchors.set(anchor, line)
    })
  }

  async read() {
    const offset = 1 + this.random.below(this.lines.length)
    this.learn(
      (await this.project.ok('read', { file_path: FILE, offset, limit: 1 + this.random.below(40) }))
        .value,
    )
  }

  /**
   * Inserts, deletes or replaces a block, often next to a copy of itself. A replacement shares no text with what it replaces:
   * a line swapped for its equal leaves no trace in the bytes, so nothing could notice it.
   */
  changeOutside() {
    const { random, lines } = this
    const at = random.below(lines.length)
    const size = 1 + random.below(5)
    const kind = random.pick(['insert', 'copy', 'delete', 'replace'])
    const removed =
      kind === 'delete' || kind === 'replace'
        ? lines.splice(at, Math.min(size, lines.length - 3))
        : []
    const added =
      kind === 'copy'
        ? lines.slice(at, at + size).map(({ text }) => ({ text }))
        : kind === 'delete'
          ? []
          : this.newLines(1 + random.below(5))
    lines.splice(
      kind === 'copy' ? Math.max(0, at - 2 + random.below(size + 4)) : at,
      0,
      ...added.filter((line) => !removed.some(({ text }) => text === line.text)),
    )
    this.save()
  }

  /** Uses any anchor ever shown, so many are stale. */
  async edit() {
    const { random } = this
    const known = [...this.anchors]
    const [anchor, line] = random.pick(known)
    const from = this.lines.indexOf(line)
    const [lastAnchor, last] = known.findLast(([, other]) => other === this.lines[from + 2]) ?? [
      anchor,
      line,
    ]
    const [targetAnchor, target] = random.pick(known)
    const range = `${anchor}-${lastAnchor}`
    // A line that a replacement repeats may keep its anchor, so these repeat none.
    const replaced = this.lines.slice(from, from + 3).map(({ text }) => text)
    const added = [
      { text: `typed ${++this.#made}` },
      ...this.newLines(random.below(3)).filter(({ text }) => !replaced.includes(text)),
    ]
    const text = `${added.map((each) => each.text).join('\n')}\n`
    const kind = random.pick(['replace', 'after', 'before', 'delete', 'move'])
    if (kind === 'delete' && this.lines.length < 8) return
    const item = {
      replace: { replace: range, text },
      after: { after: anchor, text },
      before: { before: anchor, text },
      delete: { delete: range },
      move: { move: range, after: targetAnchor },
    }[kind]

    const before = this.text
    const result = await this.project.call('edit', { file_path: FILE, edits: [item] })
    if (result.ok && result.value.files.length > 0) {
      assert.ok(
        from >= 0 && (kind !== 'move' || this.lines.includes(target)),
        `a dead anchor was accepted: ${JSON.stringify(item)}`,
      )
      const size = this.lines.indexOf(last) - from + 1
      if (kind === 'move') {
        const moved = this.lines.slice(from, from + size)
        this.lines = this.lines.flatMap((each) => [
          ...(moved.includes(each) ? [] : [each]),
          ...(each === target ? moved : []),
        ])
      } else if (kind === 'after' || kind === 'before')
        this.lines.splice(from + (kind === 'after' ? 1 : 0), 0, ...added)
      else this.lines.splice(from, size, ...(kind === 'replace' ? added : []))
      result.value.files[0].excerpts.forEach((excerpt) => this.learn(excerpt))
      this.applied++
    }
    assert.equal(this.project.text(FILE), this.text, `${JSON.stringify(item)}\n${result.text}`)
    return before === this.text ? undefined : before
  }
}

test('no edit lands on a wrong line, and undo restores the bytes', async (context) => {
  let applied = 0
  for (const seed of seeds(60)) {
    const random = seeded(seed)
    const project = await scratch(context)
    const simulation = new Simulation(project, random)
    try {
      await simulation.read()
      for (let step = 0; step < 40; step++) {
        if (random.chance(0.35)) simulation.changeOutside()
        if (random.chance(0.05)) await project.restart()
        await (random.chance(0.3) ? simulation.read() : simulation.edit())
        // Each outside change is looked at before the next: two together can equal a third, simpler one.
        await simulation.read()
      }
      const earlier = []
      for (let step = 0; step < 12; step++) earlier.push(await simulation.edit())
      const last = simulation.text
      const states = earlier.filter((state) => state !== undefined)
      for (const state of states.toReversed()) {
        await project.ok('undo_last_edit')
        assert.equal(project.text(FILE), state)
      }
      for (const _ of states) await project.ok('undo_last_edit', { redo: true })
      assert.equal(project.text(FILE), last)
    } catch (error) {
      throw new Error(`seed ${seed}: ${error.message}`, { cause: error })
    }
    applied += simulation.applied
    await project.workspace().close()
  }
  // Refusing everything would pass the checks above.
  assert.ok(applied > seeds(60).length * 15, `only ${applied} edits were applied`)
})
