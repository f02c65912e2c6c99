import * as v from 'valibot'
import { toFileChange } from '../../anchors/show.ts'
import { ChangeSet } from '../../change/change-set.ts'
import { checkNewText } from '../../edit/new-text.ts'
import { planOverwrite, utf8Content } from '../../edit/plan-write.ts'
import { countNoOp } from '../../engine/no-op-guard.ts'
import { changeReportSchema, renderChangeReport } from '../../engine/report.ts'
import { defineTool, described, wholeNumber } from '../../engine/tool.ts'
import { newFileMode } from '../../system/files/port.ts'
import { Content, EMPTY_CONTENT } from '../../text/content.ts'

export const write = defineTool({
  name: 'write',
  group: 'files',
  writes: true,
  describe: () =>
    'Create a file, or replace one that you have read. It keeps its encoding and line endings.',
  guide: () => 'Use write for new files and full rewrites only.',
  parameters: v.object({
    file_path: v.string(),
    content: v.string(),
    exact: v.optional(described(v.boolean(), 'Keep text that looks like anchors')),
    raw: v.optional(described(v.boolean(), 'Write byte for byte, as UTF-8')),
    lines: v.optional(wholeNumber(0)),
  }),
  value: changeReportSchema,

  plan: (parameters, call) => async (openFiles) => {
    const { content: given, exact, raw } = parameters
    const path = await openFiles.resolve(parameters.file_path)
    const denial = call.access.denial(path)
    if (denial) throw denial
    if ((await openFiles.read(path)).kind === 'absent') {
      const text = exact || raw ? given : await checkNewText(openFiles, given)
      // A new file takes the encoding that the settings name for its path.
      const blank = raw ? undefined : await openFiles.decode(path, EMPTY_CONTENT, undefined)
      const content = blank ? new Content(blank.encode(text)) : utf8Content(text)
      return {
        changes: new ChangeSet([
          {
            to: { path, kind: 'file', mode: newFileMode(), content, encoding: blank?.encoding },
            lines: [],
          },
        ]),
        choosesNames: true,
      }
    }

    const file = await openFiles.openReal(path)
    const remaining = call.delivery?.remainingTexts?.()
    const revision = await planOverwrite(openFiles, file, given, parameters, remaining)
    const change = toFileChange(file, revision)
    const changes = new ChangeSet([
      raw ? { ...change, to: { ...change.to!, encoding: 'utf-8' } } : change,
    ]).withoutNoOps()
    if (changes.isEmpty) {
      countNoOp(file, parameters)
      file.view.markAuthor({ from: 0, to: file.document.lineCount }, 'session')
      file.view.wasRead = true
    }
    return { changes, isWholeText: true }
  },

  render: renderChangeReport,
})
