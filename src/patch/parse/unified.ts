/** Reads what git, `diff -u`, svn and Mercurial print, with any prose around it. */
import { hasBlobId } from '../../system/git/objects.ts'
import { EXECUTABLE_MODE, PLAIN_MODE } from '../../system/git/objects.ts'
import { readBinaryHunk } from '../binary.ts'
import { malformed, unsupported, type FilePatch } from '../model.ts'
import { asNewFile, isStrayChange, readHunks, WRAPPER_END } from './hunks.ts'
import { parseLabel, readLabels, type Label } from './labels.ts'
import { decodeName, prefixStripper, splitNames, type Names } from './names.ts'
import { GIT_FIELD, type Reader } from './reader.ts'

export interface ParseOptions {
  /** Trust a hunk's body where its header's counts disagree. */
  readonly recount?: boolean | undefined
  /** How many leading folders to drop from each name, as `patch -p` does. By default the prefixes are worked out. */
  readonly strip?: number | undefined
}

type Section = Omit<FilePatch, 'oldPath' | 'newPath' | 'commit'> & Names

const COMMIT_START = /^(?:From|commit) [0-9a-f]{7,64}(?: |$)/
const BINARY_LABEL = /^(?:Binary files|Files) (.+) differ$/s
const SVN_PROPERTIES = 'Property changes on: '
const SVN_ROW = /^(?:[-+ \\]|## |___|(?:Added|Deleted|Modified|Name): |$)/
const LEFT_OUT =
  /^(?:Only in .+: |File .+ is a .+ while file |Symbolic links .+ differ$|\* Unmerged path )/
const SUBMODULE_MODE = '160000'
const MAX_HEADER_LENGTH = 1000

export function readUnified(reader: Reader, { recount = false, strip }: ParseOptions): FilePatch[] {
  const sections: (Section & { commit: number })[] = []
  let commit = 0
  /** Text right after a hunk may be rows that lost their signs; a commit's message may hold anything. */
  let zone: 'prose' | 'after-hunk' | 'message' = 'prose'
  while (!reader.isDone) {
    reader.unindentHeader()
    const start = reader.at
    const section = readSection(reader, recount, sections.at(-1))
    if (section) {
      const hunks = section.action === 'create' ? section.hunks.map(asNewFile) : section.hunks
      sections.push({ ...section, commit, hunks, mayBeCut: reader.isDone && reader.endsMidLine })
      zone = 'after-hunk'
    }
    if (reader.at > start) continue

    const line = reader.peek().slice(0, MAX_HEADER_LENGTH)
    refuseOtherFormats(reader, line)
    if (COMMIT_START.test(line)) {
      commit++
      zone = 'message'
      if (line.startsWith('From')) reader.at += messageLength(reader)
    } else if (zone === 'after-hunk' && WRAPPER_END.test(line)) zone = 'prose'
    else if (zone !== 'message') checkProse(reader, zone === 'after-hunk', sections.length > 0)
    reader.at++
  }
  const pathsOf = prefixStripper(sections, strip)
  return sections.map((section) => Object.assign(section, pathsOf(section)))
}

function readSection(reader: Reader, recount: boolean, last?: Section): Section | undefined {
  if (reader.peek().startsWith('diff --git ')) return readGitFile(reader, recount)
  if (reader.isFileHeader()) return readPlainFile(reader, recount)
  if (reader.peek().startsWith(SVN_PROPERTIES)) return readSvnProperties(reader, last)
  return readBinaryLabel(reader)
}

/** A line outside any file is passed over, unless it may be part of a change. */
function checkProse(reader: Reader, isAfterHunk: boolean, isAfterFile: boolean): void {
  const line = reader.peek().slice(0, MAX_HEADER_LENGTH)
  if (line.startsWith('@@'))
    throw reader.error('belongs to no file. Put "--- a/PATH" and "+++ b/PATH" right above it.')
  if (isStrayChange(line) && (isAfterHunk || (isAfterFile && !/^(?:\+ \S|--)/.test(line))))
    throw reader.error('stands outside any hunk. Start every line above with a space, - or +.')
  // For an empty file that comes or goes, svn prints only the heading.
  const isBareIndex = line.startsWith('Index: ') && /^(?:Index: |$)/.test(reader.peek(2))
  if (isAfterHunk && line.startsWith('-')) reader.note('was taken as prose.')
  else if (LEFT_OUT.test(line) || isBareIndex)
    reader.note('names a difference that the patch does not hold.')
}

/** The lines of a mail up to its diffstat, where it has one. A diff that its message quotes is not to be applied. */
function messageLength(reader: Reader): number {
  for (let ahead = 1; reader.has(ahead) && !COMMIT_START.test(reader.peek(ahead)); ahead++) {
    if (reader.peek(ahead) !== '---') continue
    let end = ahead + 1
    while (reader.peek(end).startsWith(' ') && reader.peek(end).includes(' | ')) end++
    if (end > ahead + 1 && /^ \d+ files? changed/.test(reader.peek(end))) return end
  }
  return 0
}

function refuseOtherFormats(reader: Reader, line: string): void {
  const at = reader.lineNumber
  if (line.startsWith('\x1b[') && line.includes('mdiff '))
    throw malformed(at, 'the patch has colour codes. Make it with --no-color.')
  if (/^diff --(?:cc|combined) /.test(line))
    throw unsupported(at, 'a combined diff of a merge', 'Make it with git show --first-parent')
  if (line.startsWith('*** ') && /^--- .*\n\*{5}/.test(`${reader.peek(1)}\n${reader.peek(2)}`))
    throw unsupported(at, 'a context diff', 'Make it with diff -u')
  if (/^Submodule \S+ [0-9a-f]{7,}\.\.\.?[0-9a-f]{7,}/.test(line)) throw submoduleChange(at)
}

const submoduleChange = (patchLine: number) =>
  unsupported(patchLine, 'a submodule change', 'Leave it out, as with git diff --ignore-submodules')

function readGitFile(reader: Reader, recount: boolean): Section {
  const patchLine = reader.lineNumber
  reader.adoptEnding()
  const bothNames = reader.take().slice('diff --git '.length)
  const fields = new Map<string, string>()
  for (reader.skipBlanks(); GIT_FIELD.test(reader.peek()); reader.skipBlanks()) {
    const [, name, value] = GIT_FIELD.exec(reader.take())!
    fields.set(name!, name!.endsWith('mode') ? value!.trimEnd() : value!)
  }
  const [, oldId, newId, sharedMode] =
    /^([0-9a-f]{4,64})\.\.([0-9a-f]{4,64})(?: (\d+))?/.exec(fields.get('index') ?? '') ?? []
  const oldMode = fields.get('old mode') ?? fields.get('deleted file mode') ?? sharedMode
  const newMode = fields.get('new mode') ?? fields.get('new file mode') ?? sharedMode
  for (const mode of [oldMode, newMode]) {
    if (mode === SUBMODULE_MODE) throw submoduleChange(patchLine)
    if (mode !== undefined && !/^(?:100[0-7]{3}|120000)$/.test(mode))
      throw malformed(patchLine, 'the file has an unknown mode. Use 100644, 100755 or 120000.')
  }

  // A bare rename or mode change has no labels, so those that follow it may open a plain diff of another file.
  const isNamed = (label: string) => bothNames.includes(label.slice(4).replace(/\t.*/s, ''))
  const isNewFile = fields.has('new file mode') && reader.peek().startsWith('--- /dev/null')
  const needsLabels = fields.size === 0 || fields.has('index') || isNewFile
  const hasLabels = needsLabels || isNamed(reader.peek()) || isNamed(reader.peek(1))
  const labels = reader.isFileHeader() && hasLabels ? readLabels(reader) : undefined
  const binary = labels ? undefined : readBinary(reader)
  const hunks = binary ? [] : readHunks(reader, { recount, isGit: true })

  const move = (['rename', 'copy'] as const).find(
    (kind) => fields.has(`${kind} from`) && fields.has(`${kind} to`),
  )
  const creates = fields.has('new file mode') || (labels && labels[0].name === undefined)
  const deletes = fields.has('deleted file mode') || (labels && labels[1].name === undefined)
  if (creates && deletes)
    throw malformed(patchLine, 'the file is both new and deleted. Give it one of the two.')
  const action = move ?? actionFor(creates, deletes)
  if (hunks.length === 0 && !binary && action !== 'delete') {
    const differs = oldId !== newId || (fields.get('similarity index') ?? '100%') !== '100%'
    const isFilled = newId === undefined ? labels : !hasBlobId(Buffer.alloc(0), newId)
    const changesNothing = action === 'edit' && (labels || oldMode === newMode)
    if ((creates ? isFilled : differs) || changesNothing) throw noHunks(patchLine)
  }
  const [oldName, newName] = move
    ? ['from', 'to'].map((side) => decodeName(fields.get(`${move} ${side}`)!, patchLine))
    : gitNames(bothNames, labels ?? [], patchLine)
  const names = { oldName, newName, isBare: move !== undefined, gitHeader: bothNames }
  return { patchLine, action, ...names, oldMode, newMode, oldId, newId, hunks, binary }
}

/** The labels decide, since people edit them and forget the line above. That line adds the side that is `/dev/null`. */
function gitNames(both: string, labels: Label[], patchLine: number): (string | undefined)[] {
  const [old, next] = labels.map((label) => label.name)
  if (old !== undefined && next !== undefined) return [old, next]
  const names = splitNames(both, ' ')?.map((name) => decodeName(name, patchLine))
  if (labels.length > 0 && !names?.includes((old ?? next)!)) return [old, next]
  if (names) return names
  throw malformed(patchLine, 'the header must name two files: "diff --git a/PATH b/PATH".')
}

function readBinary(reader: Reader): FilePatch['binary'] {
  if (reader.peek() !== 'GIT binary patch' && !/^Binary files? /.test(reader.peek())) return
  reader.at++
  return { forward: readBinaryHunk(reader), backward: readBinaryHunk(reader) }
}

function readPlainFile(reader: Reader, recount: boolean): Section | undefined {
  const patchLine = reader.lineNumber
  reader.adoptEnding()
  const [old, next] = readLabels(reader)
  if (old.name === undefined && next.name === undefined)
    throw malformed(patchLine, 'both names are /dev/null. Name a file.')
  const hunks = readHunks(reader, { recount, isGit: false })
  if (hunks.length === 0) {
    if (reader.peek(reader.blanksAhead()).startsWith(SVN_PROPERTIES)) return undefined
    throw noHunks(patchLine)
  }
  const isAbsent = (label: Label, otherSign: string) =>
    label.name === undefined ||
    (label.isMarkedAbsent && hunks.every(({ rows }) => rows.every((row) => row[0] === otherSign)))
  const action = actionFor(isAbsent(old, '+'), isAbsent(next, '-'))
  return { patchLine, action, oldName: old.name, newName: next.name, hunks }
}

function actionFor(creates: boolean | undefined, deletes: boolean | undefined) {
  if (creates) return 'create'
  return deletes ? 'delete' : 'edit'
}

/** Only `svn:executable` shows in the files. It joins the `last` section, if that is about the same file. */
function readSvnProperties(reader: Reader, last: Section | undefined): Section | undefined {
  const patchLine = reader.lineNumber
  const name = decodeName(reader.take().slice(SVN_PROPERTIES.length), patchLine)
  let modes: { oldMode: string; newMode: string } | undefined
  for (; !reader.isDone && SVN_ROW.test(reader.peek()) && !reader.isFileHeader(); reader.at++) {
    const line = reader.peek()
    if (line === 'Added: svn:executable') modes = { oldMode: PLAIN_MODE, newMode: EXECUTABLE_MODE }
    else if (line === 'Deleted: svn:executable')
      modes = { oldMode: EXECUTABLE_MODE, newMode: PLAIN_MODE }
    else if (line.endsWith(': svn:special'))
      throw unsupported(reader.lineNumber, 'an svn symlink', 'Use svn patch')
    else if (/^\w+: /.test(line)) reader.note(`is an svn property of ${name}, and was left out.`)
  }
  if (!modes) return undefined
  if (last?.newName === name) return void Object.assign(last, modes)
  return { patchLine, action: 'edit', oldName: name, newName: name, hunks: [], ...modes }
}

/** A line that says that a binary file differs, in the words of diff, Mercurial or svn. */
function readBinaryLabel(reader: Reader): Section | undefined {
  const patchLine = reader.lineNumber
  const line = reader.peek()
  const isSvn = line.startsWith('Index: ') && reader.peek(3).startsWith('svn:mime-type = ')
  const one = isSvn
    ? line.slice('Index: '.length)
    : /^Binary file (.+) has changed$/s.exec(line)?.[1]
  const both = BINARY_LABEL.exec(line)?.[1] ?? ''
  const labels = one === undefined ? splitNames(both, ' and ') : [one, one]
  const [oldName, newName] = labels?.map((label) => parseLabel(label, patchLine).name) ?? []
  if (oldName === undefined && newName === undefined) return undefined
  reader.at++
  return { patchLine, action: 'edit', oldName, newName, hunks: [], binary: {} }
}

const noHunks = (patchLine: number) =>
  malformed(
    patchLine,
    'the file has no hunks, so the patch may have been cut short. Send all of it.',
  )
