import * as v from 'valibot'
import { revise } from '../../anchors/show.ts'
import { planOverwrite, utf8Content } from '../../edit/plan-write.ts'
import { newFileMode } from '../../system/files/port.ts'
import { atDesk } from '../../engine/lock.ts'
import { commitPlan } from '../../engine/commit.ts'
import { countIdleCall } from '../../engine/no-op-guard.ts'
import { changeReportSchema, renderChangeReport } from '../../engine/report.ts'
import { Content, EMPTY_CONTENT } from '../../text/content.ts'
import { defineTool, described } from '../../engine/tool.ts'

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
  }),
  value: changeReportSchema,

  run: (parameters, call) =>
    atDesk(call, async (desk) => {
      const { content: text, raw } = parameters
      const path = await desk.resolve(parameters.file_path)
      const denial = call.access.denial(path)
      if (denial) throw denial
      const before = await call.files.read(path)
      if (before.kind === 'absent') {
        // A new file takes the encoding that the settings name for its path.
        const blank = raw ? undefined : await desk.decode(path, EMPTY_CONTENT, undefined)
        const content = blank ? new Content(blank.encode(text)) : utf8Content(text)
        return commitPlan(desk, {
          changes: [
            {
              path,
              before,
              after: { kind: 'file', mode: newFileMode(), content },
              kept: [],
              encoding: blank?.encoding,
            },
          ],
        })
      }

      const file = await desk.openReal(path, { snapshot: before })
      const { content, kept } = planOverwrite(desk, file, text, parameters)
      const isIdle = content.equals(file.snapshot.content)
      if (isIdle) countIdleCall(file, parameters)
      const change = { ...revise(file, { content, kept }), ...(raw && { encoding: 'utf-8' }) }
      const report = await commitPlan(desk, { changes: isIdle ? [] : [change] })
      file.view.credit({ from: 0, to: content.lineCount }, 'session')
      file.view.wasRead = true
      return report
    }),

  render: renderChangeReport,
})
