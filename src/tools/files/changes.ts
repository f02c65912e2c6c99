import * as v from 'valibot'
import { commandOfEntry } from '../../backstory/shell/commands.ts'
import { describeFile, type ChangeSet } from '../../change/change-set.ts'
import { modeLabel, pathOfChange, pathsOfChange } from '../../change/file-change.ts'
import { readableDiff } from '../../change/readable-diff.ts'
import type { Call } from '../../engine/call.ts'
import { configuredEncoding } from '../../engine/encodings.ts'
import { withStoreLock } from '../../engine/lock.ts'
import { readablePath } from '../../engine/paths.ts'
import { changeReportSchema } from '../../engine/report.ts'
import { defineTool, wholeNumber } from '../../engine/tool.ts'
import { recordCutOffCommands } from '../../engine/observe/cut-off.ts'
import { LineworkError } from '../../errors.ts'
import { isPending, type Entry } from '../../history/entries.ts'
import { History } from '../../history/history.ts'
import { selectStanding } from '../../history/select.ts'
import { onlyUnder } from '../../history/revert.ts'
import { withheldPaths } from '../../engine/withheld.ts'
import { displayPath } from '../../system/files/paths.ts'
import { clip, clipLine, count, truncateList } from '../../text/words.ts'

const MAX_CHANGES = 20
const MAX_FILES = 60
const MAX_NAMED_FILES = 4
const MAX_COMMAND_LENGTH = 60
const MAX_DIFF_LINES = 300
const MAX_LINE_LENGTH = 200

const changeSchema = v.object({
  id: v.number(),
  tool: v.string(),
  command: v.optional(v.string()),
  /** For an undo or a redo, the changes that it is about. */
  of: v.optional(v.array(v.number())),
  isUndone: v.boolean(),
  totalFiles: v.number(),
  paths: v.array(v.string()),
})

const fileSchema = v.object({
  ...v.omit(changeReportSchema.entries.files.item, ['excerpts', 'summaries', 'unshown']).entries,
  /** The hunks of a unified diff, as far as there is room. */
  diff: v.string(),
  /** Why some or all of it is not shown. */
  remark: v.optional(v.string()),
})

export const changes = defineTool({
  name: 'changes',
  group: 'undo',
  writes: false,
  describe: () => "List your changes, shell commands' too. With id or since, their net diff.",
  parameters: v.object({
    id: v.optional(wholeNumber(0)),
    since: v.optional(wholeNumber(0)),
    path: v.optional(v.string()),
  }),
  aliases: { file_path: 'path' },
  /** `changes` for the list, newest first, and `files` for a diff. `more` of either were left out. */
  value: v.object({
    changes: v.optional(v.array(changeSchema)),
    files: v.optional(v.array(fileSchema)),
    more: v.number(),
  }),

  async query({ id, since, path: given }, call) {
    if (id && since) throw new LineworkError('BAD_ARGUMENTS', 'Give `id` or `since`, not both.')
    const path = given ? await readablePath(call, given) : undefined
    await recordCutOffCommands(call)
    return withStoreLock(call, { recovers: true }, async () => {
      const history = new History(call.store)
      const first = id || since
      if (!first) {
        const entries = history
          .list({ family: call.session.id, path })
          .filter((entry) => !isPending(entry))
        const listed = entries
          .slice(0, MAX_CHANGES)
          .map((entry) => describeEntry(call, history, entry))
        return { changes: listed, more: entries.length - listed.length }
      }
      const named = history.get(first)
      if (!named || named.state === 'failed')
        throw new LineworkError('NOT_FOUND', `There is no change #${first}.`)
      const entries = id
        ? [named]
        : selectStanding(history, history.list({ family: call.session.id, sinceId: first }))
      return describeDiff(
        call,
        readable(call, onlyUnder(history.net(entries), path ? [path] : [])),
        path,
      )
    })
  },

  render({ changes: listed, files = [], more }) {
    const rows = listed?.map(rowOfChange) ?? files.map(rowsOfFile)
    if (more > 0)
      rows.push(
        `(and ${count(more, listed ? 'earlier change' : 'more file')}; narrow it with \`path\`)`,
      )
    return rows.join('\n') || (listed ? 'No change is recorded.' : 'No net change.')
  },
})

function readable({ access }: Call, all: ChangeSet): ChangeSet {
  return all.filterFiles((file) => !pathsOfChange(file).some((path) => access.readDenial?.(path)))
}

function describeEntry(
  call: Call,
  history: History,
  entry: Entry,
): v.InferOutput<typeof changeSchema> {
  const { files } = readable(call, history.changesOf(entry))
  const command = commandOfEntry(call, entry.id)
  return {
    id: entry.id,
    tool: entry.kind === 'change' ? entry.tool : entry.kind,
    ...(command && { command: clipLine(command, MAX_COMMAND_LENGTH) }),
    ...(entry.kind !== 'change' && {
      of: history.originalsOf(entry).map((original) => original.id),
    }),
    isUndone: !history.isInEffect(entry),
    totalFiles: files.length,
    paths: files
      .slice(0, MAX_NAMED_FILES)
      .map((file) => displayPath(call.root, pathOfChange(file))),
  }
}

async function describeDiff(call: Call, net: ChangeSet, named: string | undefined) {
  const shown = net.files.slice(0, MAX_FILES)
  const withheld = withheldPaths(call, shown, named ? [named] : [])
  const files: v.InferOutput<typeof fileSchema>[] = []
  let room = MAX_DIFF_LINES
  for (const file of shown) {
    const described = describeFile(file, (path) => displayPath(call.root, path))
    const isWithheld = withheld.has(pathOfChange(file))
    const encoding = await configuredEncoding(call.settings, described.path)
    const { added, removed, hunks, problem } = await readableDiff(file, {
      context: 1,
      encoding,
      maxLines: isWithheld ? 0 : room,
    })
    const lines = hunks.flatMap((hunk) => [
      `@@ -${hunk.beforeLine} +${hunk.afterLine} @@`,
      ...hunk.lines,
    ])
    room -= lines.length
    const cut = room <= 0 && added + removed > 0 ? 'cut short' : undefined
    const remark = isWithheld ? 'ignored or secret; name it as `path` to see it' : (problem ?? cut)
    const diff = lines.map((line) => clip(line, MAX_LINE_LENGTH)).join('\n')
    files.push({
      ...described,
      added,
      removed,
      diff,
      ...(remark && { remark }),
    })
  }
  return { files, more: net.files.length - files.length }
}

function rowOfChange({
  id,
  tool,
  command,
  of,
  isUndone,
  totalFiles,
  paths,
}: v.InferOutput<typeof changeSchema>): string {
  const about = of
    ? ` of ${truncateList(
        of.map((other) => `#${other}`),
        MAX_NAMED_FILES,
      )}`
    : ''
  const unnamed = totalFiles > paths.length ? ` and ${totalFiles - paths.length} more` : ''
  return `#${id} ${tool}${command ? ` \`${command}\`` : ''}${about}${isUndone ? ' (undone)' : ''}: ${paths.join(', ')}${unnamed}`
}

function rowsOfFile({
  path,
  action,
  from,
  added,
  removed,
  mode,
  diff,
  remark,
}: v.InferOutput<typeof fileSchema>): string {
  const words = [
    action,
    from && `${from} to`,
    path,
    added && `+${added}`,
    removed && `-${removed}`,
    modeLabel({ mode }).trim(),
    remark && `(${remark})`,
  ]
  return [words.filter(Boolean).join(' '), diff].filter(Boolean).join('\n')
}
