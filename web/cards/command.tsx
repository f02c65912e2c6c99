import {
  IconBranchOutline16,
  IconListPenOutline16,
  IconRefreshOutline16,
} from '@deepseek-ai/dsh-client-ui-primitives'
import type { CardClosing, CardOpening } from '../../src/hosts/dsh/cards/types.ts'
import type { CommandProps } from '../host.ts'
import { useWords } from '../words.ts'
import { contentOf } from './content.tsx'
import { Frame } from './frame.tsx'

export const COMMANDS = {
  undo: IconRefreshOutline16,
  changes: IconListPenOutline16,
  backstory: IconBranchOutline16,
}

const OPENING: CardOpening = '\n<!-- linework '
const CLOSING: CardClosing = ' -->'

/** It starts open, since the user has just asked to see it. */
export function CommandCard({ node: { name, args, outcome } }: CommandProps) {
  const words = useWords()
  const command = name as keyof typeof COMMANDS
  const { text, meta } =
    outcome?.kind === 'success'
      ? split(outcome.text ?? '')
      : { text: outcome?.text ?? '', meta: undefined }
  const { subject, body, ...rest } = contentOf(meta, words)
  const state = !outcome ? 'running' : outcome.kind === 'error' ? 'error' : 'ok'
  return (
    <Frame
      name={`/${name}`}
      icon={COMMANDS[command]}
      title={words.titles[command]}
      state={state}
      subject={subject ?? args}
      text={subject && !body ? '' : text}
      startsOpen
      {...rest}
    >
      {body}
    </Frame>
  )
}

function split(answer: string): { text: string; meta?: unknown } {
  const start = answer.lastIndexOf(OPENING)
  try {
    return start === -1
      ? { text: answer }
      : {
          text: answer.slice(0, start),
          meta: JSON.parse(answer.slice(start + OPENING.length, -CLOSING.length)),
        }
  } catch {
    return { text: answer }
  }
}
