/** The agents whose hooks Linework knows, and what each of them calls things. */

export type EventKind = 'prompt' | 'before' | 'after' | 'failed' | 'stop'

export interface Agent {
  /** As the command line and the store have it. */
  readonly name: string
  readonly title: string
  /** How it names itself to an MCP server. */
  readonly client: RegExp
  /** The events that are hooked. */
  readonly events: Readonly<Record<string, EventKind>>
  readonly shellTools: readonly string[]
  readonly editTools: readonly string[]
  /** What it puts before the names of our tools. */
  readonly ownPrefix: string
  /** A command that has not ended with its turn goes on in the background. */
  readonly leavesCommandsRunning?: true
  /** What the user must do after `setup`. */
  readonly nextStep: string
}

const COMMON_EVENTS = {
  UserPromptSubmit: 'prompt',
  PreToolUse: 'before',
  PostToolUse: 'after',
  Stop: 'stop',
} as const

export const AGENTS: readonly Agent[] = [
  {
    name: 'claude',
    title: 'Claude Code',
    client: /^claude-code/,
    events: { ...COMMON_EVENTS, PostToolUseFailure: 'failed', SessionEnd: 'stop' },
    shellTools: ['Bash', 'PowerShell'],
    editTools: ['Edit', 'MultiEdit', 'Write', 'NotebookEdit'],
    nextStep: 'Restart Claude Code, and allow the server if it asks.',
    ownPrefix: 'mcp__linework__',
  },
  {
    name: 'codex',
    title: 'Codex',
    client: /^codex/,
    events: { ...COMMON_EVENTS, SessionEnd: 'stop' },
    shellTools: ['Bash'],
    editTools: ['apply_patch'],
    ownPrefix: 'mcp__linework__',
    leavesCommandsRunning: true,
    nextStep:
      'Restart Codex, trust the folder, and trust the new hooks in /hooks. Until then it skips them.',
  },
  {
    name: 'gemini',
    title: 'Gemini CLI',
    client: /^gemini-cli/,
    events: {
      BeforeAgent: 'prompt',
      BeforeTool: 'before',
      AfterTool: 'after',
      AfterAgent: 'stop',
      SessionEnd: 'stop',
    },
    shellTools: ['run_shell_command'],
    editTools: ['replace', 'write_file'],
    nextStep: 'Restart Gemini CLI, and trust the folder if it asks.',
    ownPrefix: 'mcp_linework_',
  },
]

export const AGENT_NAMES: readonly string[] = AGENTS.map((agent) => agent.name)

export const agentNamed = (name: string | undefined): Agent | undefined =>
  AGENTS.find((agent) => agent.name === name)

/** A conversation's session, for its hooks and for its MCP server. */
export const sessionOf = (agent: Agent, conversation: string): string =>
  `${agent.name}:${conversation}`
