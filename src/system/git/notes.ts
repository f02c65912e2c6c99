/**
 * Reads, writes and exchanges git notes. A notes ref names a commit whose tree has one file for each note. The file's name is an
 * object id, which git may split into folders: `ab/cdef…` or `ab/cd/ef…`.
 */
import { randomUUID } from 'node:crypto'
import { setTimeout } from 'node:timers/promises'
import { LineworkError } from '../../errors.ts'
import {
  git,
  GitError,
  ignoreGitError,
  type GitObject,
  type GitPlace,
  type ObjectReader,
} from './run.ts'

const MAX_TREE_BYTES = 16 * 1024 * 1024
const MAX_FOLDER_DEPTH = 4
const MAX_ATTEMPTS = 10
const FALLBACK_NAME = 'Linework'

/** A note, or a folder of them. */
export interface NoteEntry {
  readonly name: string
  /** The tree that lists it, and where in that its id starts. Few entries are ever opened. */
  readonly tree: GitObject
  readonly idOffset: number
}

const idOf = ({ tree, idOffset }: NoteEntry) =>
  tree.bytes.toString('hex', idOffset, idOffset + tree.sha.length / 2)

export class NotesReader {
  readonly #objects: ObjectReader
  readonly #root: GitObject
  readonly #trees = new Map<string, Promise<GitObject | undefined>>()

  /** Undefined if there is no such ref. */
  static async open(objects: ObjectReader, ref: string): Promise<NotesReader | undefined> {
    const root = await objects.read(`${ref}^{tree}`, MAX_TREE_BYTES)
    return root && new NotesReader(objects, root)
  }

  private constructor(objects: ObjectReader, root: GitObject) {
    this.#objects = objects
    this.#root = root
  }

  /** The notes whose names start with `prefix`. Only the folders on the way to them are read. */
  async list(prefix: string): Promise<NoteEntry[]> {
    const notes: NoteEntry[] = []
    let tree: GitObject | undefined = this.#root
    for (let depth = 0; tree?.type === 'tree' && depth <= MAX_FOLDER_DEPTH; depth++) {
      const entries: NoteEntry[] = entriesOf(tree, prefix, 2 * depth)
      for (const entry of entries) if (entry.name.startsWith(prefix)) notes.push(entry)
      const folder = entries.find(({ name }) => name.length === 2 * depth + 2)
      tree = folder && (await this.#readTree(idOf(folder)))
    }
    return notes
  }

  /** Undefined if it is larger than `maxBytes`, or no file. */
  async read(entry: NoteEntry, maxBytes: number): Promise<string | undefined> {
    const object = await this.#objects.read(idOf(entry), maxBytes)
    return object?.type === 'blob' ? object.bytes.toString() : undefined
  }

  #readTree(sha: string): Promise<GitObject | undefined> {
    if (!this.#trees.has(sha)) this.#trees.set(sha, this.#objects.read(sha, MAX_TREE_BYTES))
    return this.#trees.get(sha)!
  }
}

/** Those that go on like `prefix` for two more digits, after the `digits` that the folders above hold. An entry is `MODE NAME\0` and an id in binary. */
function entriesOf(tree: GitObject, prefix: string, digits: number): NoteEntry[] {
  const text = tree.bytes.toString('latin1')
  const [above, next] = [prefix.slice(0, digits), prefix.slice(digits, digits + 2)]
  const entries: NoteEntry[] = []
  for (let at = 0; at < text.length;) {
    const from = text.indexOf(' ', at) + 1
    const to = text.indexOf('\0', from)
    if (from === 0 || to === -1) break
    at = to + 1 + tree.sha.length / 2
    if (text.startsWith(next, from))
      entries.push({ name: above + text.slice(from, to), tree, idOffset: to + 1 })
  }
  return entries
}

/** Who git would name as a commit's author. Someone who has told git no name can still share. */
export async function identityOf(place: GitPlace): Promise<{ name: string; email: string }> {
  const identity = await git(place, ['var', 'GIT_COMMITTER_IDENT']).catch(ignoreGitError)
  const [, name = FALLBACK_NAME, email = ''] = /^(.+?) <(.*?)>/.exec(identity ?? '') ?? []
  return { name, email }
}

const tipOf = async (place: GitPlace, ref: string) =>
  (await git(place, ['rev-parse', '--verify', '--quiet', ref]).catch(ignoreGitError))?.trim()

const treeOf = (place: GitPlace, commit: string) => tipOf(place, `${commit}^{tree}`)

/** Adds notes by name, in one commit. It touches neither the index nor the work tree. */
export async function addNotes(
  place: GitPlace,
  ref: string,
  notes: ReadonlyMap<string, string>,
): Promise<void> {
  const { name, email } = await identityOf(place)
  const data = (text: string) => `data ${Buffer.byteLength(text)}\n${text}\n`
  const files = Array.from(
    notes,
    ([id, text]) => `M 100644 inline ${id.slice(0, 2)}/${id.slice(2)}\n${data(text)}`,
  )
  const head = `commit ${ref}\ncommitter ${name} <${email}> now\n${data('Notes added by linework share')}`
  await repeatWhileMoved(
    () => tipOf(place, ref),
    // It refuses to move a ref that someone else has moved meanwhile.
    (tip) =>
      git(place, ['fast-import', '--quiet', '--done', '--date-format=now'], {
        input: `${head}${tip ? `from ${tip}\n` : ''}${files.join('')}done\n`,
      }),
  )
}

/** Whether a note of today has `text` in it. */
export async function notesInclude(place: GitPlace, ref: string, text: string): Promise<boolean> {
  const words = ['grep', '--quiet', '--fixed-strings', '-e', text, ref, '--']
  return (await git(place, words).catch(ignoreGitError)) !== undefined
}

/** Merges the remote's notes into ours. Returns the remote's tip: undefined if it has none. */
export async function fetchNotes(
  place: GitPlace,
  ref: string,
  remote: string,
): Promise<string | undefined> {
  const incoming = `${ref}-incoming-${randomUUID()}`
  // Without --no-filter, a partial clone would get the notes' names and not their text.
  const options =
    '--quiet --no-tags --no-filter --no-write-fetch-head --no-recurse-submodules --no-auto-gc --refmap='
  try {
    await git(place, ['fetch', ...options.split(' '), '--', remote, `${ref}:${incoming}`], {
      isOnline: true,
    })
  } catch (error) {
    if (error instanceof GitError && error.message.includes("couldn't find remote ref"))
      return undefined
    if (error instanceof GitError && error.message.includes(`'${remote}' does not appear to be`))
      await requireRemote(place, remote)
    throw error
  }
  try {
    await mergeNotes(place, ref, incoming)
    return await tipOf(place, incoming)
  } finally {
    await git({ top: place.top }, ['update-ref', '-d', incoming])
  }
}

async function requireRemote(place: GitPlace, remote: string): Promise<void> {
  const remotes = (await git(place, ['remote'])).split('\n').filter(Boolean)
  if (remotes.includes(remote)) return
  const next =
    remotes.length > 0
      ? `After --push or --fetch, name one of: ${remotes.join(', ')}. Revisions go before them.`
      : 'Add one with `git remote add`.'
  throw new LineworkError('NOT_FOUND', `There is no remote "${remote}". ${next}`)
}

/** Merges, then pushes without force. Returns whether the remote lacked anything. */
export async function pushNotes(place: GitPlace, ref: string, remote: string): Promise<boolean> {
  return repeatWhileMoved(
    () => fetchNotes(place, ref, remote),
    async (theirs) => {
      const ours = await tipOf(place, ref)
      if (!ours || (await treeOf(place, ours)) === (theirs && (await treeOf(place, theirs))))
        return false
      const commit = await commitToPush(place, ours, theirs)
      const options = ['--quiet', '--no-follow-tags', '--recurse-submodules=no']
      await git(place, ['push', ...options, '--', remote, `${commit}:${ref}`], { isOnline: true })
      if (commit !== ours) await mergeNotes(place, ref, commit)
      return true
    },
  )
}

/**
 * `ours`, unless a note was removed or rewritten in the commits that the remote lacks. Those could carry its text there, so one commit with only
 * today's notes takes their place.
 */
async function commitToPush(
  place: GitPlace,
  ours: string,
  theirs: string | undefined,
): Promise<string> {
  // Git moves notes between folders as their number changes. Such a move is no removal.
  const removals = ['log', '--format=%H', '--diff-filter=DM', '--find-renames=100%']
  if (!(await git(place, [...removals, theirs ? `${theirs}..${ours}` : ours, '--']))) return ours
  const parents = theirs ? ['-p', theirs] : []
  const words = [
    'commit-tree',
    ...parents,
    '-m',
    'Notes pushed by linework share',
    `${ours}^{tree}`,
  ]
  return (await gitAsCommitter(place, words)).trim()
}

const mergeNotes = (place: GitPlace, ref: string, other: string) =>
  gitAsCommitter(place, ['notes', `--ref=${ref}`, 'merge', '--quiet', '--strategy=ours', other])

async function gitAsCommitter(place: GitPlace, words: readonly string[]): Promise<string> {
  const { name, email } = await identityOf(place)
  return git(place, ['-c', `user.name=${name}`, '-c', `user.email=${email}`, ...words])
}

/** Tries `update` again if it failed because another writer came first. */
async function repeatWhileMoved<Result>(
  readTip: () => Promise<string | undefined>,
  update: (tip: string | undefined) => Promise<Result>,
): Promise<Result> {
  let tip = await readTip()
  for (let attempt = 1; ; attempt++) {
    try {
      return await update(tip)
    } catch (error) {
      if (!(error instanceof GitError) || attempt === MAX_ATTEMPTS) throw error
      await setTimeout(attempt * (50 + Math.random() * 100))
      const earlier = tip
      tip = await readTip()
      if (tip === earlier) throw error
    }
  }
}
