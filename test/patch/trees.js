// Random trees, and random changes to them, made to be hard on a patch: few distinct lines, odd names, odd endings, links.
import { chmodSync, mkdirSync, readdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'

const NAMES = [
  'a',
  'b',
  'c.txt',
  'with space',
  'café',
  '中文',
  '-dash',
  'q"uote',
  'tab\there',
  'x b',
  'back\\slash',
]
const LINES = [
  '',
  '}',
  'end',
  '  same',
  '-- old',
  '++ new',
  '--- a/x',
  '+++ b/x',
  '@@ -1 +1 @@',
  '\\ No newline at end of file',
  '```',
  'é',
  '- ',
  'cr\rinside',
  '*** End Patch',
]

const randomPath = (random) =>
  Array.from({ length: 1 + random.below(random.pick([1, 2, 3])) }, () => random.pick(NAMES)).join(
    '/',
  )
const randomBytes = (random, length) => Buffer.from(Array.from({ length }, () => random.below(256)))

function randomLines(random, count, ending) {
  return Array.from(
    { length: count },
    () =>
      (random.chance(0.5) ? random.pick(LINES) : `line ${random.below(1000)}`) +
      (ending ?? random.pick(['\n', '\r\n'])),
  )
}

/** An entry is `{ link }` or `{ bytes, executable }`. */
function randomEntry(random) {
  const kind = random.below(14)
  if (kind === 0) return { link: randomPath(random) }
  if (kind === 1) return { bytes: Buffer.concat([Buffer.from([0]), randomBytes(random, 600)]) }
  if (kind === 2) return { bytes: Buffer.alloc(0) }
  const text =
    (random.chance(0.1) ? '\ufeff' : '') +
    randomLines(random, 1 + random.below(40), random.pick(['\n', '\n', '\r\n', undefined])).join('')
  return {
    bytes: Buffer.from(random.chance(0.2) ? text.slice(0, -1) : text),
    executable: random.chance(0.2),
  }
}

function edited(random, entry) {
  if (entry.link) return { link: `${entry.link}x` }
  if (entry.bytes[0] === 0)
    return {
      ...entry,
      bytes: Buffer.concat([
        entry.bytes.subarray(0, 300),
        randomBytes(random, 9),
        entry.bytes.subarray(300),
      ]),
    }
  const lines = entry.bytes.toString().split(/(?<=\n)/)
  for (let edits = 1 + random.below(4); edits > 0; edits--) {
    const at = random.below(lines.length + 1)
    const added = random.chance(0.3)
      ? lines.slice(at, at + 3)
      : randomLines(random, random.below(4), random.pick(['\n', '\n', '\r\n']))
    lines.splice(at, random.below(3), ...added)
  }
  const text = lines.join('')
  return {
    ...entry,
    bytes: Buffer.from(
      random.pick([
        text,
        text,
        text,
        text,
        text.slice(0, -1),
        `${text}\n`,
        text.replaceAll('\r\n', '\n'),
      ]),
    ),
  }
}

/** Whatever is in the way gives way, which turns files into folders and folders into files. */
function put(tree, path, entry) {
  for (const other of tree.keys())
    if (other.startsWith(`${path}/`) || path.startsWith(`${other}/`)) tree.delete(other)
  tree.set(path, entry)
}

export function randomTree(random) {
  const tree = new Map()
  for (let count = 3 + random.below(8); count > 0; count--)
    put(tree, randomPath(random), randomEntry(random))
  return tree
}

export function changedTree(random, before) {
  const tree = new Map(before)
  for (let count = 1 + random.below(6); count > 0 && tree.size > 0; count--) {
    const [path, other] = [random.pick([...tree.keys()]), random.pick([...tree.keys()])]
    const entry = tree.get(path)
    const maybeEdited = () => (random.chance(0.5) ? edited(random, entry) : entry)
    random.pick([
      () => tree.set(path, edited(random, entry)),
      () => tree.set(path, edited(random, entry)),
      () => tree.delete(path),
      () => put(tree, randomPath(random), randomEntry(random)),
      () => tree.delete(path) && put(tree, randomPath(random), maybeEdited()),
      () => put(tree, randomPath(random), maybeEdited()),
      () => tree.set(path, tree.get(other)).set(other, entry),
      () => tree.set(path, { ...entry, executable: !entry.executable }),
      () => put(tree, random.pick([path, `${path}/in`, path.split('/')[0]]), randomEntry(random)),
    ])()
  }
  return put(tree, 'version', { bytes: Buffer.from(`${random.below(1e9)}\n`) }) ?? tree
}

export function writeTree(root, tree) {
  for (const name of readdirSync(root))
    if (name !== '.git') rmSync(join(root, name), { recursive: true })
  for (const [name, { link, bytes, executable }] of tree) {
    const path = join(root, name)
    mkdirSync(dirname(path), { recursive: true })
    if (link) symlinkSync(link, path)
    else writeFileSync(path, bytes)
    if (!link && executable) chmodSync(path, 0o777 & ~process.umask())
  }
}
