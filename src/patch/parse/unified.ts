/** Reads what `git diff`, `git show`, `git format-patch` and `diff -u` print, with any prose around it. */
import { LineworkError } from '../../errors.ts'
import { hasBlobId, readBinaryHunk } from '../binary.ts'
import { malformed, type FilePatch, type PatchHunk } from '../model.ts'
import { asNewFile, isFileHeader, isStrayChange, readHunks, WRAPPER_END } from './hunks.ts'
import { decodeName, prefixStripper, splitNames, type Names } from './names.ts'
import type { Reader } from './reader.ts'

export interface ParseOptions {
  /** Trust a hunk's body where its header's counts disagree. */
  readonly recount?: boolean | undefined
  /** How many leading folders to drop from each name, as `patch -p` does. By default the prefixes are worked out. */
  readonly strip?: number | undefined
}

type Section = Omit<FilePatch, 'oldPath' | 'newPath' | 'commit'> & Names

const COMMIT_START = /^(?:From|commit) [0-9a-f]{7,64}(?: |$)/
const GIT_FIELD =
  /^(old mode|new mode|deleted file mode|new file mode|(?:rename|copy) (?:from|to)|(?:dis)?similarity index|index) (.*)/s
const BINARY_LABEL = /^Binary files (.+) differ$/s
const LEFT_OUT =
  /^(?:Only in .+: |File .+ is a .+ while file |Symbolic links .+ differ$|\* Unmerged path )/
const TIMESTAMP = /(?:\t| +)(\d{4}-\d\d-\d\d \d\d:\d\d:\d\d(?:\.\d+)?(?: [-+]\d{4})?)$/
const SUBMODULE_MODE = '160000'
const MAX_HEADER_LENGTH = 40_000

export function readUnified(reader: Reader, { recount = false, strip }: ParseOptions): FilePatch[] {
  const sections: (Section & { commit: number })[] = []
  let commit = 0
  /** Text right after a hunk may be rows that lost their signs; a commit's message may hold anything. */
  let zone: 'prose' | 'after-hunk' | 'message' = 'prose'
  while (!reader.isDone) {
    const line = reader.peek()!.slice(0, MAX_HEADER_LENGTH)
    const section = line.startsWith('diff --git ')
      ? readGitFile(reader, recount)
      : isFileHeader(reader)
        ? readPlainFile(reader, recount)
        : readBinaryLabel(reader)
    if (section) {
      sections.push({
        ...section,
        commit,
        hunks: section.action === 'create' ? section.hunks.map(asNewFile) : section.hunks,
      })
      zone = 'after-hunk'
      continue
    }
    refuseOtherFormats(reader, line)
    if (COMMIT_START.test(line)) {
      commit++
      zone = 'message'
      if (line.startsWith('From')) reader.at += messageLength(reader)
    } else if (WRAPPER_END.test(line) && zone === 'after-hunk') zone = 'prose'
    else if (line.startsWith('@@') && zone !== 'message') {
      throw malformed(
        reader.lineNumber,
        'this hunk belongs to no file. Put "--- a/PATH" and "+++ b/PATH" right above it, not indented.',
      )
    } else if (
      isStrayChange(line) &&
      (zone === 'after-hunk' ||
        (zone === 'prose' && sections.length > 0 && !/^(?:\+ \S|--)/.test(line)))
    ) {
      throw malformed(
        reader.lineNumber,
        `${reader.quote()} stands outside any hunk. Start every line of the hunk above with a space, - or +.`,
      )
    } else if (zone === 'after-hunk' && line.startsWith('-'))
      reader.notes.push(`Took patch line ${reader.lineNumber}, ${reader.quote()}, as prose.`)
    else if (zone !== 'message' && LEFT_OUT.test(line.slice(0, 1000))) {
      reader.notes.push(
        `Patch line ${reader.lineNumber}, ${reader.quote()}, names a difference that the patch does not hold.`,
      )
    }
    reader.at++
  }
  const pathsOf = prefixStripper(sections, strip)
  return sections.map((section) => {
    const [oldPath, newPath] = pathsOf(section)
    return Object.assign(section, { oldPath, newPath })
  })
}

/** The lines of a mail up to its diffstat, where it has one. A diff that its message quotes is not to be applied. */
function messageLength(reader: Reader): number {
  for (let ahead = 1; !COMMIT_START.test(reader.peek(ahead) ?? 'From 0000000'); ahead++) {
    if (reader.peek(ahead) !== '---') continue
    let end = ahead + 1
    while (reader.peek(end)?.startsWith(' ') && reader.peek(end)!.includes(' | ')) end++
    if (end > ahead + 1 && /^ \d+ files? changed/.test(reader.peek(end) ?? '')) return end
  }
  return 0
}

function refuseOtherFormats(reader: Reader, line: string): void {
  if (line.startsWith('\x1b[') && line.includes('mdiff '))
    throw malformed(reader.lineNumber, 'the patch has colour codes. Make it with --no-color.')
  if (/^diff --(?:cc|combined) /.test(line)) {
    throw unsupported(
      reader.lineNumber,
      'a combined diff of a merge',
      'Diff against one parent, as with git show --first-parent',
    )
  }
  if (
    line.startsWith('*** ') &&
    reader.peek(1)?.startsWith('--- ') &&
    reader.peek(2)?.startsWith('*****')
  ) {
    throw unsupported(reader.lineNumber, 'a context diff', 'Make it with diff -u')
  }
  if (/^Submodule \S+ [0-9a-f]{7,}\.\.\.?[0-9a-f]{7,}/.test(line))
    throw submoduleChange(reader.lineNumber)
}

const unsupported = (patchLine: number, what: string, remedy: string) =>
  new LineworkError(
    'UNSUPPORTED',
    `Patch line ${patchLine}: this is ${what}, which cannot be applied. ${remedy}.`,
  )
const submoduleChange = (patchLine: number) =>
  unsupported(
    patchLine,
    'a submodule change',
    'Leave it out, as with git diff --ignore-submodules, and update the submodule with git',
  )

function readGitFile(reader: Reader, recount: boolean): Section {
  const patchLine = reader.lineNumber
  reader.adoptEnding()
  const bothNames = reader.take().slice('diff --git '.length)
  const fields = new Map<string, string>()
  for (let field; (field = GIT_FIELD.exec(reader.peek() ?? '')); reader.at++)
    fields.set(field[1]!, field[2]!)
  const [, oldId, newId, sharedMode] =
    /^([0-9a-f]{4,64})\.\.([0-9a-f]{4,64})(?: (\d+))?/.exec(fields.get('index') ?? '') ?? []
  const oldMode = fields.get('old mode') ?? fields.get('deleted file mode') ?? sharedMode
  const newMode = fields.get('new mode') ?? fields.get('new file mode') ?? sharedMode
  if (oldMode === SUBMODULE_MODE || newMode === SUBMODULE_MODE) throw submoduleChange(patchLine)
  if (
    ![oldMode, newMode].every((mode) => mode === undefined || /^(?:100[0-7]{3}|120000)$/.test(mode))
  ) {
    throw malformed(patchLine, 'the file has an unknown mode. Use 100644, 100755 or 120000.')
  }

  // A bare rename or mode change has no labels, so those that follow it may open a plain diff of another file.
  const namesThisFile = [0, 1].some((ahead) =>
    bothNames.includes(reader.peek(ahead)?.slice('+++ '.length).replace(/\t.*/s, '') ?? ''),
  )
  const labels =
    isFileHeader(reader) && (namesThisFile || fields.size === 0 || fields.has('index'))
      ? readLabels(reader)
      : undefined
  const binary = labels ? undefined : readBinary(reader)
  const hunks = binary ? [] : readHunks(reader, { recount, isGit: true })
  const moves = (['rename', 'copy'] as const).find(
    (kind) => fields.has(`${kind} from`) && fields.has(`${kind} to`),
  )
  const creates = fields.has('new file mode') || (labels && labels[0].name === undefined)
  const deletes = fields.has('deleted file mode') || (labels && labels[1].name === undefined)
  if (creates && deletes)
    throw malformed(patchLine, 'the file is both new and deleted. Give it one of the two.')
  const action = moves ?? (creates ? 'create' : deletes ? 'delete' : 'edit')

  const labelled =
    labels?.[0].name !== undefined && labels[1].name !== undefined
      ? [labels[0].name, labels[1].name]
      : undefined
  const names = moves
    ? ['from', 'to'].map((side) => decodeName(fields.get(`${moves} ${side}`)!, patchLine))
    : (labelled ?? splitNames(bothNames, ' ', patchLine))
  if (!names)
    throw malformed(
      patchLine,
      'the header does not name two files. Write "diff --git a/PATH b/PATH".',
    )
  if (hunks.length === 0 && !binary) {
    const differs = oldId !== newId || (fields.get('similarity index') ?? '100%') !== '100%'
    const promisesContent =
      action === 'create'
        ? newId === undefined
          ? labels
          : !hasBlobId(Buffer.alloc(0), newId)
        : action !== 'delete' && differs
    if (promisesContent || (action === 'edit' && (labels || oldMode === newMode)))
      throw noHunks(patchLine)
  }
  return {
    patchLine,
    action,
    oldName: names[0],
    newName: names[1],
    isBare: moves !== undefined,
    oldMode,
    newMode,
    oldId,
    newId,
    hunks,
    binary,
  }
}

function readBinary(reader: Reader): FilePatch['binary'] {
  if (BINARY_LABEL.test(reader.peek() ?? '')) {
    reader.at++
    return {}
  }
  if (reader.peek() !== 'GIT binary patch') return undefined
  reader.at++
  return { forward: readBinaryHunk(reader), backward: readBinaryHunk(reader) }
}

function readPlainFile(reader: Reader, recount: boolean): Section {
  const patchLine = reader.lineNumber
  reader.adoptEnding()
  const [old, added] = readLabels(reader)
  if (old.name === undefined && added.name === undefined)
    throw malformed(patchLine, 'both names are /dev/null. Name a file.')
  const hunks = readHunks(reader, { recount, isGit: false })
  if (hunks.length === 0) throw noHunks(patchLine)
  const isAbsent = (label: Label, otherSign: string) =>
    label.name === undefined || (label.isEpoch && hasOnly(hunks, otherSign))
  return {
    patchLine,
    action: isAbsent(old, '+') ? 'create' : isAbsent(added, '-') ? 'delete' : 'edit',
    oldName: old.name,
    newName: added.name,
    hunks,
  }
}

function readBinaryLabel(reader: Reader): Section | undefined {
  const patchLine = reader.lineNumber
  const both = BINARY_LABEL.exec(reader.peek()!)?.[1]
  const [oldName, newName] =
    (both === undefined ? undefined : splitNames(both, ' and ', patchLine))?.map((name) =>
      name === '/dev/null' ? undefined : name,
    ) ?? []
  if (oldName === undefined && newName === undefined) return undefined
  reader.at++
  return { patchLine, action: 'edit', oldName, newName, hunks: [], binary: {} }
}

interface Label {
  readonly name: string | undefined
  /** `diff -N` dates a missing file to the start of 1970. */
  readonly isEpoch: boolean
}

/** Models also write `a/dev/null`. That is a real file only if both labels name it. */
function readLabels(reader: Reader): [Label, Label] {
  const labels: [Label, Label] = [readLabel(reader), readLabel(reader)]
  const nulls = labels.filter(
    ({ name }) => name === undefined || /^(?:[ab]\/+)?dev\/null$/.test(name),
  )
  if (nulls.length === 1) labels[labels.indexOf(nulls[0]!)] = { name: undefined, isEpoch: false }
  return labels
}

function readLabel(reader: Reader): Label {
  const patchLine = reader.lineNumber
  const label = reader.take().slice('--- '.length)
  const stamp = TIMESTAMP.exec(label.slice(-80))
  const written = label.includes('\t')
    ? label.slice(0, label.indexOf('\t'))
    : label.slice(0, label.length - (stamp?.[0].length ?? 0)).replace(/(?<! ) +$/, '')
  const name = decodeName(written, patchLine)
  return {
    name: name === '/dev/null' ? undefined : name,
    isEpoch: Date.parse(stamp?.[1] ?? '') === 0,
  }
}

const hasOnly = (hunks: readonly PatchHunk[], sign: string) =>
  hunks.every(({ rows }) => rows.every((row) => row[0] === sign))
const noHunks = (patchLine: number) =>
  malformed(
    patchLine,
    'the file has no hunks, so the patch may have been cut short. Follow its header with "@@" and the rows.',
  )
