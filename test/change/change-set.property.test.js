// The laws of ChangeSet, against a model in which a tree is a map from paths to files, and each line is an object.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { ChangeSet } from '../../src/change/change-set.ts'
import { Content } from '../../src/text/content.ts'
import { addRun } from '../../src/text/line-map.ts'
import { seeded, seeds } from '../support/random.js'

const PATHS = ['/a', '/b', '/c', '/d', '/d/e']

const versionOf = (path, { kind, mode, lines }) => ({
  path,
  kind,
  mode,
  content: new Content(Buffer.from(lines.map(({ text }) => text).join(''), 'latin1')),
})
const describe = ({ kind, mode, content }) => `${kind} ${mode} ${content.bytes.toString('latin1')}`
const bytesOf = (tree) =>
  Object.fromEntries(Array.from(tree, ([path, file]) => [path, describe(versionOf(path, file))]))

function mapOf(before, after, mayMove) {
  const runs = []
  let next = 0
  after.forEach((line, index) => {
    const old = before.indexOf(line)
    if (old === -1) return
    const isMoved = mayMove && (old < next || line.isMoved)
    if (!isMoved) next = old + 1
    addRun(runs, { before: old, after: index, count: 1, ...(isMoved && { moved: true }) })
  })
  return runs
}

class World {
  #made = 0

  constructor(seed) {
    this.random = seeded(seed)
  }

  lines(count) {
    const { pick, chance } = this.random
    return Array.from({ length: count }, () => ({
      text: (chance(0.3) ? '}' : `line ${++this.#made}`) + pick(['\n', '\n', '\r\n']),
    }))
  }

  file() {
    const { pick, below } = this.random
    const text = { kind: 'file', mode: 0o644, lines: this.lines(below(25)) }
    return pick([
      text,
      text,
      text,
      { ...text, lines: [{ text: `\0\xff${++this.#made}` }], isOpaque: true },
      { kind: 'symlink', mode: 0, lines: [{ text: `to-${++this.#made}` }], isOpaque: true },
    ])
  }

  tree() {
    return new Map(PATHS.slice(0, 3).map((path) => [path, this.file()]))
  }

  /** The next tree, and the change that leads to it: edits, moved lines, modes, renames, swaps, creates and deletes. */
  step(tree) {
    const { pick, below, chance } = this.random
    const files = Array.from(tree, ([path, file]) => ({
      from: path,
      to: path,
      ...file,
      lines: file.lines.map((line) => Object.assign(line, { isMoved: false })),
    }))
    for (let count = 1 + below(4); count > 0; count--) {
      const [file, other] = [pick(files), pick(files)]
      const free = pick(PATHS.filter((path) => !files.some(({ to }) => to === path)))
      const kind = file?.to
        ? pick(['edit', 'edit', 'edit', 'move', 'mode', 'rename', 'swap', 'delete', 'create'])
        : 'create'
      if (kind === 'create' && free) files.push({ to: free, ...this.file() })
      if (kind === 'delete') file.to = undefined
      if (kind === 'rename' && free) file.to = free
      if (kind === 'swap' && other.to) [file.to, other.to] = [other.to, file.to]
      if (kind === 'mode' && file.kind === 'file') file.mode ^= 0o100
      if (kind === 'edit' && !file.isOpaque)
        file.lines.splice(below(file.lines.length + 1), below(3), ...this.lines(below(3)))
      if (kind === 'move' && !file.isOpaque && !other.isOpaque && other.to && chance(0.7)) {
        const taken = file.lines
          .splice(below(file.lines.length + 1), 2)
          .map((line) => Object.assign(line, { isMoved: true }))
        other.lines.splice(below(other.lines.length + 1), 0, ...taken)
      }
    }
    const records = files.map((file) => ({
      from: file.from && versionOf(file.from, tree.get(file.from)),
      to: file.to && versionOf(file.to, file),
      lines: file.from && file.to ? mapOf(tree.get(file.from).lines, file.lines, true) : [],
      moves: [...tree]
        .filter(([path]) => file.to && path !== file.from)
        .map(([path, old]) => ({ path, lines: mapOf(old.lines, file.lines, false) }))
        .filter(({ lines }) => lines.length > 0),
    }))
    const next = new Map(
      files
        .filter(({ to }) => to)
        .map(({ to, kind, mode, lines, isOpaque }) => [to, { kind, mode, lines, isOpaque }]),
    )
    return [next, new ChangeSet(records)]
  }
}

/** Applies a change to the bytes of a tree, which must be what it starts from. */
function apply(changes, before) {
  const after = { ...before }
  for (const { from } of changes.files.filter((file) => file.from)) {
    assert.equal(before[from.path], describe(from))
    delete after[from.path]
  }
  for (const { to } of changes.files.filter((file) => file.to)) {
    assert.equal(after[to.path], undefined)
    after[to.path] = describe(to)
  }
  return after
}

/** Every line that the change says lives on is the same object on both sides, and it misses none. */
function assertFollowsLines(changes, before, after) {
  const old = new Set([...before.values()].flatMap((file) => file.lines))
  for (const { from, to, lines, moves = [] } of changes.files.filter((file) => file.to)) {
    const claimed = Array.from(after.get(to.path).lines, () => undefined)
    for (const source of [{ path: from?.path, lines }, ...moves]) {
      for (const run of source.lines)
        for (let offset = 0; offset < run.count; offset++)
          claimed[run.after + offset] = before.get(source.path).lines[run.before + offset]
    }
    after
      .get(to.path)
      .lines.forEach((line, index) =>
        assert.ok(claimed[index] === (old.has(line) ? line : undefined), `${to.path}:${index}`),
      )
  }
}

function law(name, check) {
  test(name, () => {
    for (const seed of seeds(300)) {
      const world = new World(seed)
      try {
        check(world, world.tree())
      } catch (cause) {
        throw new Error(`seed ${seed}`, { cause })
      }
    }
  })
}

law(
  'the inverse gives back the tree and each line, and its inverse is the change',
  (world, start) => {
    const [end, changes] = world.step(start)
    assert.deepEqual(apply(changes.invert(), bytesOf(end)), bytesOf(start))
    assertFollowsLines(changes.invert(), end, start)
    assertFollowsLines(changes.invert().invert(), start, end)
    assert.ok(changes.compose(changes.invert()).withoutNoOps().isEmpty)
  },
)

law('composing does what the parts do in turn, however they are grouped', (world, start) => {
  const [second, one] = world.step(start)
  const [third, two] = world.step(second)
  const [end, three] = world.step(third)
  for (const whole of [one.compose(two).compose(three), one.compose(two.compose(three))]) {
    assert.deepEqual(apply(whole, bytesOf(start)), bytesOf(end))
    assertFollowsLines(whole, start, end)
  }
})

law('mapping over nothing changes nothing', (world, start) => {
  const [end, changes] = world.step(start)
  const mapped = changes.mapOver(ChangeSet.EMPTY)
  assert.deepEqual([apply(mapped.changes, bytesOf(start)), mapped.conflicts], [bytesOf(end), []])
})

test('a revert that is mapped over later work takes out its own lines, brings back what went, and keeps all others', () => {
  let clean = 0
  for (const seed of seeds(1000)) {
    const world = new World(seed)
    const start = world.tree()
    const [middle, changes] = world.step(start)
    const [end, later] = world.step(middle)
    const { changes: revert, conflicts } = changes.withoutNoOps().invert().mapOver(later)
    if (conflicts.length > 0) continue
    clean++
    const result = Object.values(apply(revert, bytesOf(end))).join('\n')
    const [before, between, now] = [start, middle, end].map(
      (tree) => new Set([...tree.values()].flatMap((file) => file.lines)),
    )
    for (const line of new Set([...before, ...between, ...now])) {
      if (!line.text.startsWith('line')) continue
      const isOurs = before.has(line) !== between.has(line)
      const copies = result.split(line.text).length - 1
      // A line that the change only moved may come back although later work has deleted it.
      if (!isOurs && !now.has(line) && before.has(line)) continue
      assert.equal(
        copies,
        Number(isOurs ? before.has(line) : now.has(line)),
        `seed ${seed}: ${line.text}`,
      )
    }
  }
  assert.ok(clean > 300, `${clean} reverts had no conflict`)
})

law('the diff turns the old text into the new, and the counts are its rows', (world, start) => {
  const [, changes] = world.step(start)
  const [diffs, stats] = [changes.diff(), changes.stat()]
  changes.files.forEach(({ from, to }, index) => {
    if ([from, to].some((version) => version?.content.bytes.includes(0)))
      return assert.deepEqual([stats[index].added, stats[index].removed], [0, 0])
    const slice = (version, range) => version?.content.slice(range.from, range.to).toString() ?? ''
    const rows = { ' ': 0, '+': 0, '-': 0 }
    let [text, next] = ['', 0]
    for (const hunk of diffs[index]) {
      text += slice(from, { from: next, to: hunk.before.from })
      for (const { sign, lines } of hunk.rows) {
        rows[sign] += lines.to - lines.from
        if (sign !== '-') text += slice(sign === '+' ? to : from, lines)
      }
      next = hunk.before.to
    }
    text += slice(from, { from: next, to: from?.content.lineCount })
    assert.deepEqual(
      [text, rows['+'], rows['-']],
      [to?.content.bytes.toString() ?? '', stats[index].added, stats[index].removed],
    )
  })
})

test('some hunks, and then the others mapped over them, give the whole change', () => {
  let split = 0
  for (const seed of seeds(1000)) {
    const world = new World(seed)
    const start = world.tree()
    const edits = world
      .step(start)[1]
      .withoutNoOps()
      .filterFiles(({ from, to }) => from?.path === to?.path && from.mode === to.mode)
    const isFirst = (hunk) => hunk.before.from % 2 === 0
    const [some, others] = [edits.filter(isFirst), edits.filter((hunk) => !isFirst(hunk))]
    const rest = others.mapOver(some)
    assert.deepEqual(
      [apply(some.compose(rest.changes), bytesOf(start)), rest.conflicts],
      [apply(edits, bytesOf(start)), []],
      `seed ${seed}`,
    )
    split += Number(some.files.some(({ from }) => others.startingAt(from.path)))
  }
  assert.ok(split > 10)
})
