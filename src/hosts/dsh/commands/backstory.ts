/** `/backstory path:10-40`. */
import { existsSync } from 'node:fs'
import { resolve } from 'node:path'
import { renderStory } from '../../../backstory/render.ts'
import { parseTarget } from '../../../backstory/target.ts'
import type { CallContext } from '../../../engine/call.ts'
import { executeForPerson } from '../../../engine/execute.ts'
import { LineworkError } from '../../../errors.ts'
import { backstoryAction } from '../../../tools/backstory/query.ts'
import { backstoryCard } from '../cards/backstory.ts'
import { withCard } from '../cards/meta.ts'

const HISTORY_FLAG = /(?:^|\s)--history(?=\s|$)/

export async function showBackstory(call: CallContext, input: string): Promise<string> {
  const given = input.replace(HISTORY_FLAG, '').trim()
  if (given === '')
    throw new LineworkError(
      'BAD_ARGUMENTS',
      'Name a file: /backstory path, /backstory path:7 or /backstory path:10-40. Add --history for earlier commits.',
    )
  const target = parseTarget(
    given,
    (path) => call.files.isLocal && existsSync(resolve(call.root, path)),
  )
  const { value: story, notes } = await executeForPerson(call, backstoryAction, {
    ...target,
    history: HISTORY_FLAG.test(input),
  })
  return withCard(renderStory(story), backstoryCard(story), notes)
}
