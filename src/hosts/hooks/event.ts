/** Reads one hook event into a shape that is the same for every agent. */
import { resolve } from 'node:path'
import { digestOfCall, type Speaker } from '../../backstory/prompts/conversations.ts'
import type { KnownEdit } from '../../history/observe/own-part.ts'
import { realParentPath, realPath } from '../../system/files/paths.ts'
import { sessionOf, type Agent, type EventKind } from './agents.ts'
import { knownEditOf, type Fields } from './edits.ts'

export interface HookEvent extends Speaker {
  readonly kind: EventKind
  readonly cwd: string
  /** The agent's own id for the turn. */
  readonly turnKey: string | undefined
  readonly prompt: string | undefined
  readonly call: ToolCall | undefined
}

export interface ToolCall {
  readonly id: string
  readonly tool: string
  /** A shell command's text. */
  readonly command?: string | undefined
  /** The real paths of an edit. */
  readonly paths?: readonly string[]
  readonly edit?: KnownEdit
  /** Set for one of Linework's own tools. */
  readonly digest?: string
  readonly hasJob?: boolean
  /** The call that this one stands in for: Codex takes a patch out of a shell command, which then never ends. */
  readonly replaces?: string | undefined
}

const PATCHED_FILE = /^[ \t]*\*\*\* (?:(?:Add|Delete|Update) File|Move to): (.+)$/gm

const fieldsOf = (value: unknown) => (typeof value === 'object' && value ? (value as Fields) : {})
const textOf = (value: unknown) => (typeof value === 'string' && value !== '' ? value : undefined)

/** Undefined for an event or a tool that is none of our business. */
export function readEvent(agent: Agent, json: string): HookEvent | undefined {
  const given = fieldsOf(JSON.parse(json))
  const name = String(given.hook_event_name)
  const conversation = textOf(given.session_id)
  if (!conversation || !Object.hasOwn(agent.events, name)) return undefined
  const listed = agent.events[name]!
  // Gemini CLI has no event of its own for a failure.
  const kind = listed === 'after' && fieldsOf(given.tool_response).error ? 'failed' : listed
  const cwd = resolve(textOf(given.cwd) ?? '.')
  const isAboutTool = kind !== 'prompt' && kind !== 'stop'
  const call = isAboutTool ? readCall(agent, given, cwd) : undefined
  if (isAboutTool && !call) return undefined

  const leadSession = sessionOf(agent, conversation)
  const subagent = textOf(given.agent_id)
  // A subagent's turns have ids of their own.
  const turnKey = subagent ? undefined : textOf(given.prompt_id ?? given.turn_id)
  return {
    kind,
    cwd,
    leadSession,
    session: subagent ? `${leadSession}:${subagent}` : leadSession,
    turnKey: turnKey ?? (kind === 'prompt' ? textOf(given.timestamp) : undefined),
    prompt: textOf(given.prompt),
    call,
  }
}

function readCall(agent: Agent, given: Fields, cwd: string): ToolCall | undefined {
  const tool = textOf(given.tool_name) ?? ''
  const input = fieldsOf(given.tool_input)
  const command = textOf(input.command)
  // Gemini CLI gives no id. The user may change an edit's text between its two events, so only its file names it.
  const idFor = (subject: unknown) => textOf(given.tool_use_id) ?? digestOfCall(tool, subject)

  if (tool.startsWith(agent.ownPrefix))
    return {
      id: idFor(input),
      tool,
      digest: digestOfCall(tool.slice(agent.ownPrefix.length), input),
    }
  if (given.tool_target_is_remote) return undefined
  if (agent.shellTools.includes(tool)) {
    const job =
      input.run_in_background ||
      input.is_background ||
      fieldsOf(given.tool_response).backgroundTaskId
    return { id: idFor(command), tool, command, hasJob: Boolean(job) }
  }
  if (!agent.editTools.includes(tool)) return undefined
  const file = textOf(input.file_path ?? input.notebook_path)
  const names = file
    ? [file]
    : Array.from(command?.matchAll(PATCHED_FILE) ?? [], (match) => match[1]!.trim())
  // A link may be written through, or be deleted itself.
  const paths = names
    .map((name) => resolve(cwd, name))
    .flatMap((path) => [realPath(path), realParentPath(path)])
  // Gemini CLI shows its user the text that it found.
  const shown = fieldsOf(fieldsOf(given.tool_response).returnDisplay)
  return {
    id: idFor(paths),
    tool,
    paths: [...new Set(paths)],
    edit: knownEditOf(input, cwd, textOf(shown.originalContent)),
    replaces: textOf(given.parent_tool_use_id),
  }
}
