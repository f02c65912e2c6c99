import * as v from 'valibot'
import { labelOf, renderStory } from '../../backstory/render.ts'
import { storySchema } from '../../backstory/story.ts'
import { defineTool, described, wholeNumber } from '../../engine/tool.ts'
import { backstoryAction, rememberExplanations } from './query.ts'

export const backstory = defineTool({
  name: 'backstory',
  group: 'backstory',
  writes: false,
  describe: () =>
    "Why lines exist: their commit and, where an agent wrote them, the turn and the user's prompt.",
  guide: () =>
    'Asked why code is there, call backstory. Narrate what it does, but take the why only from that evidence; say so where there is none.',
  parameters: v.object({
    path: v.string(),
    line: v.optional(wholeNumber(1)),
    endLine: v.optional(wholeNumber(1)),
    history: v.optional(described(v.boolean(), 'Earlier commits too')),
  }),
  aliases: { end_line: 'endLine', startLine: 'line', start_line: 'line' },
  value: storySchema,
  query: backstoryAction.query,
  render: renderStory,
})

export const backstoryRemember = defineTool({
  name: 'backstory_remember',
  group: 'backstory',
  writes: false,
  stores: true,
  describe: () =>
    'Store your explanations of ranges that backstory lists as unexplained. They come back until the lines change.',
  parameters: v.object({
    path: v.string(),
    notes: v.pipe(
      v.array(
        v.object({
          line: wholeNumber(1),
          endLine: v.optional(wholeNumber(1)),
          explanation: v.pipe(v.string(), v.nonEmpty('must not be empty')),
        }),
      ),
      v.minLength(1, 'must not be empty'),
      v.maxLength(100, 'at most 100 in one call'),
    ),
  }),
  value: v.object({
    path: v.string(),
    remembered: v.array(v.object({ line: v.number(), endLine: v.number() })),
  }),
  query: (parameters, call) => rememberExplanations(call, parameters),
  render: ({ path, remembered }) => `Remembered ${path}:${remembered.map(labelOf).join(', ')}.`,
})
