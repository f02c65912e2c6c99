import { outlineStory } from '../../../backstory/render.ts'
import type { Origin, Story } from '../../../backstory/story.ts'
import { clip } from '../../../text/words.ts'
import type { BackstoryCard } from './types.ts'

const MAX_CHARACTERS = 60_000
const MAX_TEXT_LENGTH = 4000
/** What is left of each text once the others have used up the room. */
const MIN_TEXT_LENGTH = 200

/** The value repeats a commit and an origin for each line. The card has each once. */
export function backstoryCard(story: Story): BackstoryCard {
  let room = MAX_CHARACTERS
  const bounded = <Item extends object>(item: Item): Item =>
    JSON.parse(JSON.stringify(item), (_key, value: unknown) => {
      if (typeof value !== 'string') return value
      const text = clip(value, Math.max(MIN_TEXT_LENGTH, Math.min(MAX_TEXT_LENGTH, room)))
      room -= text.length
      return text
    }) as Item

  const origins: Record<string, Origin> = {}
  const passages = outlineStory(story).passages.map(({ lines, sha, commitUnknown, label }) => {
    if (label) origins[label] ??= bounded(lines[0]!.origin!)
    return {
      offset: lines[0]!.number,
      count: lines.length,
      ...(sha && { sha }),
      ...(lines[0]!.during && { during: bounded(lines[0]!.during) }),
      ...(commitUnknown && { commitUnknown }),
      ...(label && { origin: label }),
    }
  })
  const {
    path,
    totalLines,
    lines,
    commits,
    history = [],
    logged = [],
    explanations,
    missing,
    rest,
  } = story
  return {
    card: 'backstory',
    path,
    totalLines,
    text: lines.map((line) => line.text).join('\n'),
    passages,
    origins,
    commits: commits.map(bounded),
    history: history.map(bounded),
    logged: logged.map(bounded),
    explanations,
    missing,
    ...(rest && { rest }),
  }
}
