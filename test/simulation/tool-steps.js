// What a session can do. Each step checks the files against what the call meant, and tells the model.
import assert from 'node:assert/strict'
import { keyOf } from './world.js'

const renamePatch = (from, to) =>
  `diff --git a/${from} b/${to}\nrename from ${from}\nrename to ${to}\n`

/** A git patch that replaces lines of a file, with one line of context. */
export function editPatch(name, texts, at, count, fresh) {
  const [above, below] = [
    texts.slice(Math.max(0, at - 1), at),
    texts.slice(at + count, at + count + 1),
  ]
  const gone = texts.slice(at, at + count)
  const rows = [
    [' ', above],
    ['-', gone],
    ['+', fresh],
    [' ', below],
  ].flatMap(([sign, lines]) => lines.map((line) => `${sign}${line}\n`))
  const range = (middle) =>
    `${at - above.length + 1},${above.length + middle.length + below.length}`
  return `diff --git a/${name} b/${name}\n--- a/${name}\t\n+++ b/${name}\t\n@@ -${range(gone)} +${range(fresh)} @@\n${rows.join('')}`
}

const keysOf = (tree) =>
  Object.fromEntries(Object.entries(tree).map(([name, texts]) => [name, texts.map(keyOf)]))

const renameInTree = (from, to) => (tree) => {
  tree[to] = tree[from]
  delete tree[from]
}

/** Makes a call that should turn the tree into what `change` makes of it, unless it is refused. */
async function expectChange(
  actor,
  tool,
  args,
  change,
  { mustHaveSeen = false, event = tool } = {},
) {
  const { world } = actor
  const expected = world.tree()
  const seen = new Set(actor.seen)
  const result = await actor.call(tool, args)
  if (!result.ok) return world.count('refusal')
  const moved = (change(expected) ?? []).map((text) => world.lines.get(keyOf(text)))
  assert.deepEqual(keysOf(world.tree()), keysOf(expected), 'a wrong line was written')
  const { removed } = actor.record(result, moved)
  if (mustHaveSeen)
    for (const { key } of removed) assert.ok(seen.has(key), `${key} was dropped unseen`)
  return world.count(event)
}

async function read(actor) {
  const { world } = actor
  const [name, texts] = world.pickFile()
  if (!name) return
  const isWhole = world.random.chance(0.8)
  const result = await actor.call('read', {
    file_path: name,
    ...(!isWhole && { offset: 1 + world.random.below(texts.length), limit: 3 }),
  })
  assert.ok(result.ok, result.text)
  if (isWhole) actor.memory.set(name, texts)
}

/** Uses anchors of any age, so many are stale, or belong to a file that has been renamed. */
async function editByAnchor(actor) {
  const { random } = actor.world
  if (actor.anchors.size === 0 || random.chance(0.4)) await read(actor)
  const known = [...actor.anchors]
  if (known.length === 0) return
  const pick = () =>
    random.chance(0.6)
      ? Math.max(0, known.length - 1 - random.below(8))
      : random.below(known.length)
  const start = pick()
  const [[first, { key, path }], [target, destination]] = [known[start], known[pick()]]
  const [last, end] = known[start + random.below(3)] ?? known[start]
  const range = `${first}-${last}`
  const fresh = actor.world.newTexts()
  const indexOf = (texts, wanted) => {
    const index = texts.map(keyOf).indexOf(wanted)
    assert.ok(index >= 0, `a dead anchor was accepted for ${wanted}`)
    return index
  }
  const splice = (tree, ...lines) => {
    const ends = [indexOf(tree[path], key), indexOf(tree[path], end.key)]
    return tree[path].splice(Math.min(...ends), Math.abs(ends[0] - ends[1]) + 1, ...lines)
  }
  const move = (tree) => {
    const marker = tree[destination.path][indexOf(tree[destination.path], destination.key)]
    const moved = splice(tree, 'HOLE')
    const isInside = moved.includes(marker)
    if (!isInside)
      tree[destination.path].splice(tree[destination.path].indexOf(marker) + 1, 0, ...moved)
    tree[path].splice(tree[path].indexOf('HOLE'), 1, ...(isInside ? moved : []))
    return moved
  }
  const [item, change] = random.pick([
    [{ replace: range, text: fresh.join('\n') }, (tree) => void splice(tree, ...fresh)],
    [
      { after: first, text: fresh.join('\n') },
      (tree) => void tree[path].splice(indexOf(tree[path], key) + 1, 0, ...fresh),
    ],
    [{ delete: range }, (tree) => void splice(tree)],
    [{ indent: 1, in: range }, (tree) => splice(structuredClone(tree))],
    [{ move: range, from_path: path, after: target, file_path: destination.path }, move],
  ])
  await expectChange(actor, 'edit', { file_path: path, edits: [item] }, change, {
    mustHaveSeen: true,
  })
}

/** Rewrites a file as it remembers it, sometimes in one message with the read that would have shown what has changed. */
async function writeFromMemory(actor) {
  const { world } = actor
  const [name, remembered] = world.random.pick([...actor.memory]) ?? []
  if (!name) return
  const now = new Set(world.tree()[name]?.map(keyOf))
  const texts = [...remembered.filter((text) => now.has(keyOf(text))), ...world.newTexts()]
  // Lines that have moved since it read them move back.
  const rewrite = (tree) => {
    const current = tree[name] ?? []
    tree[name] = texts
    const order = (lines, others) =>
      lines
        .map(keyOf)
        .filter((key) => others.map(keyOf).includes(key))
        .join()
    if (order(current, texts) === order(texts, current)) return []
    // A line that is written in another place may count as typed again.
    for (const text of current)
      world.lines.get(keyOf(text)).retypedBy = [
        ...(world.lines.get(keyOf(text)).retypedBy ?? []),
        actor.author,
      ]
    return current
  }
  const besideRead =
    actor.session && world.random.chance(0.5) ? actor.send('read', { file_path: name }) : undefined
  await expectChange(actor, 'write', { file_path: name, content: world.join(texts) }, rewrite, {
    mustHaveSeen: true,
  })
  if (besideRead) await actor.call('read', await besideRead.then(() => ({ file_path: name })))
}

function create(actor) {
  const [name, texts] = [actor.world.newName(), actor.world.newTexts(3)]
  return expectChange(
    actor,
    'write',
    { file_path: name, content: actor.world.join(texts) },
    (tree) => void (tree[name] = texts),
  )
}

async function patch(actor) {
  const { world } = actor
  const [name, texts] = world.pickFile()
  if (!name) return
  const [at, fresh, other] = [world.random.below(texts.length), world.newTexts(), world.newName()]
  const rename = renameInTree(name, other)
  const added = `diff --git a/${name} b/${name}\nnew file mode 100644\n--- /dev/null\n+++ b/${name}\t\n@@ -0,0 +1 @@\n+${fresh[0]}\n`
  const rotate = (tree) => {
    rename(tree)
    tree[name] = [fresh[0]]
  }
  const [text, change] = world.random.pick([
    [editPatch(name, texts, at, 1, fresh), (tree) => void tree[name].splice(at, 1, ...fresh)],
    [editPatch(name, texts, at, 0, fresh), (tree) => void tree[name].splice(at, 0, ...fresh)],
    [renamePatch(name, other), rename],
    [renamePatch(name, other) + added, rotate],
    [
      `*** Begin Patch\n*** Delete File: ${name}\n*** End Patch\n`,
      (tree) => void delete tree[name],
    ],
  ])
  await expectChange(actor, 'patch_apply', { patch: text }, change)
}

/** Each line is a declaration, so it has a name. A name needs no read. */
async function editByName(actor) {
  const { world } = actor
  const [name, texts] = world.pickFile()
  if (!name) return
  const [at, fresh, other] = [world.random.below(texts.length), world.newTexts(), world.newName()]
  const range = `@${/v\d+/.exec(texts[at])[0]}`
  const moveOut = (tree) => (tree[other] = tree[name].splice(at, 1))
  const rename = renameInTree(name, other)
  const [item, change] = world.random.pick([
    [{ replace: range, text: fresh.join('\n') }, (tree) => void tree[name].splice(at, 1, ...fresh)],
    [{ delete: range }, (tree) => void tree[name].splice(at, 1)],
    [{ move: range, to: other }, moveOut],
    [{ create: other, text: world.join(fresh) }, (tree) => void (tree[other] = fresh)],
    [{ rename: name, to: other }, rename],
    [{ remove: name }, (tree) => void delete tree[name]],
  ])
  await expectChange(actor, 'edit', { file_path: name, edits: [item] }, change)
}

async function replaceInFolder(actor) {
  const [name, texts] = actor.world.pickFile()
  if (!name) return
  const at = actor.world.random.below(texts.length)
  const [fresh] = actor.world.newTexts(1)
  const [old_string, new_string] = [texts[at], fresh].map((text) => /v\d+ =/.exec(text)[0])
  const args = { file_path: '.', old_string, new_string, replace_all: true }
  await expectChange(actor, 'edit', args, (tree) => void (tree[name][at] = fresh))
}

async function rewriteSyntax(actor) {
  const [name, texts] = actor.world.pickFile()
  if (!name) return
  const at = actor.world.random.below(texts.length)
  const [fresh] = actor.world.newTexts(1)
  const args = {
    pattern: `const ${/v\d+/.exec(texts[at])[0]} = $A`,
    rewrite: fresh.replace(/f\(.*/, '$A'),
    path: '.',
  }
  await expectChange(actor, 'ast_edit', args, (tree) => void (tree[name][at] = fresh))
}

async function renameSymbol(actor) {
  const [name, texts] = actor.world.pickFile()
  if (!name) return
  const at = actor.world.random.below(texts.length)
  const [fresh] = actor.world.newTexts(1)
  const [symbol, new_name] = [texts[at], fresh].map((text) => /v\d+/.exec(text)[0])
  const args = { operation: 'rename', file_path: name, at: at + 1, symbol, new_name }
  await expectChange(actor, 'lsp', args, (tree) => void (tree[name][at] = fresh), {
    event: 'lsp rename',
  })
}

async function formatFile(actor) {
  const [name] = actor.world.pickFile()
  if (!name) return
  const args = { operation: 'format', file_path: name }
  await expectChange(actor, 'lsp', args, (tree) => tree[name], { event: 'lsp format' })
}

/** A bare undo means the session's own last change. If nothing at all has happened since, it must work, to the byte. */
async function undo(actor) {
  const { world } = actor
  const change = actor.changes.at(-1)
  const isFresh = change?.step === world.log.length
  const result = await actor.call('undo_last_edit', {})
  if (!result.ok) {
    assert.ok(!isFresh, result.text)
    return world.count('refused undo')
  }
  assert.ok(change, "it undid another session's change")
  actor.changes.pop()
  if (isFresh) assert.deepEqual(world.bytes(), change.before)
  for (const line of change.added)
    assert.ok(
      world.committed.get(line.key) !== line ||
        !world.lines.has(line.key) ||
        world.keys().includes(line.key),
      `it deleted ${line.key}, which is committed`,
    )
  const undone = world.checkUndone([change], result.before)
  world.count(isFresh ? 'undo' : 'undo over later work')
  if (!world.random.chance(0.2)) return undefined
  assert.ok((await actor.call('undo_last_edit', { redo: true })).ok)
  assert.deepEqual(world.bytes(), result.before)
  // From here on, it is the redo that an undo takes back.
  actor.changes.push({ ...world.adopt(undefined, undone.removed), moved: change.moved })
  return world.count('redo')
}

/** Deletes a line and types it again. It is then another line, with another author. */
export async function retype(actor) {
  const { world } = actor
  const [name, texts] = world.pickFile()
  if (!(texts?.length > 1)) return
  const at = 1 + world.random.below(texts.length - 1)
  const old = world.lines.get(keyOf(texts[at]))
  await expectChange(
    actor,
    'patch_apply',
    { patch: editPatch(name, texts, at, 1, []) },
    (tree) => void tree[name].splice(at, 1),
  )
  await expectChange(
    actor,
    'patch_apply',
    { patch: editPatch(name, world.tree()[name], at, 0, [texts[at]]) },
    (tree) => void tree[name].splice(at, 0, texts[at]),
  )
  // Git cannot tell the two apart, so after a reset either may be meant.
  Object.assign(world.lines.get(old.key), { twin: old })
  old.twin ??= world.lines.get(old.key)
  world.count('retyped line')
}

/** No line may be credited to a session or a turn that did not write it. */
export async function checkOrigins(actor, name) {
  const { world } = actor
  const { value, ok, text } = await actor.session().call('backstory', { path: name })
  assert.ok(ok, text)
  for (const { text: line, origin } of value.lines) {
    const modelled = world.lines.get(keyOf(line))
    if (modelled.author) world.count(origin ? 'origin found' : 'origin unknown')
    const authors = [modelled, modelled.twin, modelled.twin?.twin].flatMap((each) => [
      each?.author,
      ...(each?.retypedBy ?? []),
    ])
    const isRight = (author) =>
      author?.actor.isSession(origin.session) && author.turn === origin.turn
    assert.ok(
      !origin || authors.some(isRight),
      `${line} in ${name} has the false origin ${JSON.stringify(origin)}`,
    )
  }
}

export const WRITING_STEPS = [
  editByAnchor,
  editByAnchor,
  editByAnchor,
  editByAnchor,
  editByName,
  editByName,
  writeFromMemory,
  create,
  patch,
  patch,
  replaceInFolder,
  rewriteSyntax,
]
export const TOOL_STEPS = [...WRITING_STEPS, read, read, undo, undo, undo, undo]
export const LSP_STEPS = [renameSymbol, formatFile]
