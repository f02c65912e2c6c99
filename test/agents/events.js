// Hook events in the shapes that the real clients send. test/clients runs the clients themselves.
import { randomUUID } from 'node:crypto'
import { resolve } from 'node:path'

const COMMON = {
  prompt: 'UserPromptSubmit',
  before: 'PreToolUse',
  after: 'PostToolUse',
  stop: 'Stop',
  shell: 'Bash',
  own: 'mcp__linework__',
}

export const DIALECTS = {
  claude: {
    ...COMMON,
    client: 'claude-code',
    turn: (id) => ({ prompt_id: id }),
    edit: (cwd, name) => [
      'Edit',
      { file_path: resolve(cwd, name), old_string: 'a', new_string: 'b' },
    ],
    meta: (id) => ({ 'claudecode/toolUseId': id }),
  },
  codex: {
    ...COMMON,
    client: 'codex-mcp-client',
    turn: (id) => ({ turn_id: id }),
    edit: (_, name) => [
      'apply_patch',
      { command: `*** Begin Patch\n*** Update File: ${name}\n@@\n-a\n+b\n*** End Patch\n` },
    ],
    meta: (id, session) => ({ callId: id, threadId: session }),
  },
  gemini: {
    prompt: 'BeforeAgent',
    before: 'BeforeTool',
    after: 'AfterTool',
    stop: 'AfterAgent',
    shell: 'run_shell_command',
    own: 'mcp_linework_',
    client: 'gemini-cli-mcp-client',
    turn: () => ({ timestamp: new Date().toISOString(), tool_use_id: undefined }),
    edit: (_, name) => ['replace', { file_path: name, old_string: 'a', new_string: 'b' }],
    meta: () => ({}),
  },
}

/** The events of one conversation. A tool call gives its `before` and `after`, and the `meta` that an MCP request for it has. */
export function eventsOf(agent, cwd, session = 'one') {
  const dialect = DIALECTS[agent]
  let turn = randomUUID()
  const event = (kind, fields) => ({
    session_id: session,
    cwd,
    hook_event_name: dialect[kind],
    ...fields,
    ...dialect.turn(turn),
  })
  const call = (tool_name, tool_input) => {
    const fields = { tool_name, tool_input, tool_use_id: randomUUID() }
    return {
      before: event('before', fields),
      after: event('after', { ...fields, tool_response: {} }),
      meta: dialect.meta(fields.tool_use_id, session),
    }
  }
  return {
    prompt(prompt) {
      turn = randomUUID()
      return event('prompt', { prompt })
    },
    stop: () => event('stop'),
    call,
    edit: (name) => call(...dialect.edit(cwd, name)),
    shell: (command, more) => call(dialect.shell, { command, ...more }),
    own: (tool, input) => call(dialect.own + tool, input),
  }
}
