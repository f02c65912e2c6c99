import { useEffect, useState, type ComponentType } from 'react'
import type { CardClosing, CardOpening, Meta } from '../../src/hosts/dsh/cards/types.ts'
import type { CommandNode, DockProps, Sessions } from '../host.ts'
import type { IconName } from '../icons.tsx'
import { useWords, type Words } from '../words.ts'
import { contentOf } from './content.tsx'
import { Frame, REFUSAL, type State } from './frame.tsx'
import { CommandHint, Remark, RunCommand } from './parts.tsx'

export const COMMANDS = {
  undo: 'undo',
  redo: 'redo',
  changes: 'list',
  backstory: 'clock',
} satisfies Record<string, IconName>

export type Command = keyof typeof COMMANDS

const OPENING: CardOpening = '\n<!-- linework '
const CLOSING: CardClosing = ' -->'
const STATES: Readonly<Record<'success' | 'error', State>> = { success: 'ok', error: 'error' }

/** It starts open, since the user has just asked to see it. */
export function CommandCard({ node: { name, args, outcome } }: { node: CommandNode }) {
  const words = useWords()
  const command = name as Command
  const { text, meta } = split(outcome?.text ?? '')
  const { subject, body, ...rest } = contentOf(meta, words)
  const mayWait = !outcome && (command === 'undo' || command === 'redo')
  return (
    <Frame
      name={`/${name}`}
      icon={COMMANDS[command]}
      title={words.titles[command]}
      state={outcome ? STATES[outcome.kind] : 'running'}
      subject={subject ?? args}
      text={subject && !body ? '' : inUsersLanguage(text, meta, command, words)}
      startsOpen
      {...rest}
    >
      {mayWait ? <Waiting command={command} /> : body}
    </Frame>
  )
}

/** The message box is locked while a command runs, so the card has the button. It shows after a second, when most have ended. */
function Waiting({ command }: { command: Command }) {
  const words = useWords()
  const [isLate, setLate] = useState(false)
  useEffect(() => {
    const timer = setTimeout(() => setLate(true), 1000)
    return () => clearTimeout(timer)
  }, [])
  if (!isLate) return null
  return (
    <>
      <Remark>{words.waiting}</Remark>
      <CommandHint label={words.cancelHint} line={`/${command} --cancel`} action={words.cancel} />
    </>
  )
}

/** The host draws no conversation until it has a first prompt. Till then, the last command's answer stands above the message box. */
export function NewSessionAnswer({ session }: DockProps) {
  if (session?.composerPhase !== 'blank') return null
  const node = session.nodes?.findLast((other): other is CommandNode => other.kind === 'command')
  if (!node || !Object.hasOwn(COMMANDS, node.name)) return null
  return (
    <div key={node.seq} className="lw-dock">
      <CommandCard node={node} />
    </div>
  )
}

/** Lets the cards inside run commands, once the host has the service for it. */
export function withCommands<Props extends object>(
  View: ComponentType<Props>,
  sessions: () => Sessions | undefined,
) {
  return function WithCommands(props: Props & { sessionId: string }) {
    const session = sessions()?.binding?.(props.sessionId)?.session
    const run = async (line: string) => {
      if (!(await session!.command(line)).ok) throw new Error(`The host did not run ${line}`)
    }
    return (
      <RunCommand.Provider value={session && run}>
        <View {...props} />
      </RunCommand.Provider>
    )
  }
}

function inUsersLanguage(text: string, meta: Meta | undefined, command: Command, words: Words) {
  if (meta?.card !== 'refusal') return words.translate(text)
  const verdict = text.startsWith(REFUSAL) ? REFUSAL : ''
  return verdict + words.refusal(text.slice(verdict.length), meta, command)
}

function split(answer: string): { text: string; meta?: Meta } {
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
