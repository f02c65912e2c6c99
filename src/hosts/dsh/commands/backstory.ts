/** `/backstory path:10-40`. */
import { existsSync } from 'node:fs'
import { resolve } from 'node:path'
import { renderStory } from '../../../backstory/render.ts'
import { parseTarget } from '../../../backstory/target.ts'
import type { CallContext } from '../../../engine/call.ts'
import { executeForPerson } from '../../../engine/execute.ts'
import { backstoryAction } from '../../../tools/backstory/query.ts'
import { backstoryCard } from '../cards/backstory.ts'
import { withCard } from '../cards/meta.ts'
import { CommandRefusal } from '../cards/refusal.ts'

const HISTORY_FLAG = /(?:^|\s)--history(?=\s|$)/
const OTHER_FLAG = /(?:^|\s)(?:--[a-z-]+|-h)(?=\s|$)/

export async function showBackstory(call: CallContext, input: string): Promise<string> {
  const given = input.replace(HISTORY_FLAG, '').trim()
  const exists = (path: string) => call.files.isLocal && existsSync(resolve(call.root, path))
  const target = parseTarget(given, exists)
  if (given === '' || (OTHER_FLAG.test(given) && !exists(target.path)))
    throw new CommandRefusal(
      'BAD_ARGUMENTS',
      'Usage: /backstory path, /backstory path:7 or /backstory path:10-40. Add --history for earlier commits.',
      { reason: 'usage' },
    )
  const { value: story, notes } = await executeForPerson(call, backstoryAction, {
    ...target,
    history: HISTORY_FLAG.test(input),
  })
  return withCard(renderStory(story), backstoryCard(story), notes)
}
