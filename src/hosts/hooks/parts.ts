/** The two parts of an agent's set-up, the hooks and the MCP server: where each goes, and how it is added and removed. */
import { homedir } from 'node:os'
import { join } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import { getStaticTOMLValue, ParseError, parseTOML } from 'toml-eslint-parser'
import type { Agent, EventKind } from './agents.ts'
import { addValue, removeValue, valueAt } from './json-settings.ts'

/** `add` and `remove` return the text as it is if there is nothing to do. What the user has written or changed stays. */
export interface Part {
  readonly name: 'the hooks' | 'the MCP server'
  readonly path: string
  /** The text of a file with no settings. */
  readonly empty: string
  /** Also true of the user's own version of it. */
  isIn(text: string): boolean
  add(text: string): string
  remove(text: string): string
}

/** With no `project`, the parts of the user's own settings. */
export function partsOf(agent: Agent, project: string | undefined): Part[] {
  const { CLAUDE_CONFIG_DIR, CODEX_HOME, GEMINI_CLI_HOME } = process.env
  const folder = (moved: string | undefined) =>
    (!project && moved) || join(project ?? homedir(), `.${agent.name}`)
  if (agent.name === 'claude') {
    const servers = project
      ? join(project, '.mcp.json')
      : join(CLAUDE_CONFIG_DIR || homedir(), '.claude.json')
    return [hooks(agent, join(folder(CLAUDE_CONFIG_DIR), 'settings.json')), jsonServer(servers)]
  }
  if (agent.name === 'codex')
    return [
      hooks(agent, join(folder(CODEX_HOME), 'hooks.json')),
      tomlServer(join(folder(CODEX_HOME), 'config.toml')),
    ]
  const settings = join(
    folder(GEMINI_CLI_HOME && join(GEMINI_CLI_HOME, '.gemini')),
    'settings.json',
  )
  return [hooks(agent, settings), jsonServer(settings)]
}

const EMPTY_JSON = '{}\n'

function hooks(agent: Agent, path: string): Part {
  const handler = { type: 'command', command: `linework hook ${agent.name}` }
  // The user may have put a path or a variable before it. A longer script is theirs.
  const ownCommand = new RegExp(String.raw`^[^;&|]*\blinework(?:\.\w+)?["']? hook ${agent.name}$`)
  const runsUs = (hook: Hook) => ownCommand.test(String(hook?.command))
  const isOurs = (hook: Hook) => isSameJson(hook, handler)
  const placeIn = (text: string, event: string, fits: (hook: Hook) => boolean) => {
    const groups = listOf(valueAt(text, ['hooks', event]))
    const places = groups.flatMap((group, groupIndex) =>
      listOf(group?.hooks).flatMap((hook, index) =>
        fits(hook)
          ? [
              {
                group: ['hooks', event, groupIndex],
                index,
                isAlone: listOf(group?.hooks).length === 1,
              },
            ]
          : [],
      ),
    )
    return places[0]
  }
  const removeFrom = (text: string, event: string): string => {
    const place = placeIn(text, event, isOurs)
    if (!place) return text
    return removeFrom(
      removeValue(text, place.isAlone ? place.group : [...place.group, 'hooks', place.index]),
      event,
    )
  }
  const addTo = (text: string, [event, kind]: [string, EventKind]) =>
    placeIn(text, event, runsUs)
      ? text
      : addValue(text, ['hooks', event, -1], { matcher: matcherOf(agent, kind), hooks: [handler] })
  return {
    name: 'the hooks',
    path,
    empty: EMPTY_JSON,
    isIn: (text) => Object.keys(agent.events).some((event) => placeIn(text, event, runsUs)),
    add: (text) => Object.entries(agent.events).reduce(addTo, text),
    remove: (text) => Object.keys(agent.events).reduceRight(removeFrom, text),
  }
}

type Hook = Record<string, unknown> | null

const listOf = (value: unknown) => (Array.isArray(value) ? (value as Hook[]) : [])

/** The parsers give objects with no prototype. */
const isSameJson = (parsed: unknown, value: object) =>
  isDeepStrictEqual(structuredClone(parsed), value)

/** Each event starts a process, so only the tools that matter get one. */
function matcherOf(
  { shellTools, editTools, ownPrefix }: Agent,
  kind: EventKind,
): string | undefined {
  if (kind === 'prompt' || kind === 'stop') return undefined
  const own = kind === 'before' ? [`${ownPrefix}.*`] : []
  return `^(${[...shellTools, ...editTools, ...own].join('|')})$`
}

function jsonServer(path: string): Part {
  const key = ['mcpServers', 'linework']
  const entry = { command: 'linework', args: ['mcp'] }
  const isIn = (text: string) => valueAt(text, key) !== undefined
  return {
    name: 'the MCP server',
    path,
    empty: EMPTY_JSON,
    isIn,
    add: (text) => (isIn(text) ? text : addValue(text, key, entry)),
    remove: (text) => (isSameJson(valueAt(text, key), entry) ? removeValue(text, key) : text),
  }
}

/** Codex gives a server only the variables that are named, and would hide its tools behind a search. */
const TOML_SERVER = `[mcp_servers.linework]
command = "linework"
args = ["mcp"]
env_vars = ["LINEWORK_HOME", "DSH_HOME"]
omit_tools_from = ["deferred"]`

function parse(text: string) {
  try {
    return parseTOML(text, { tomlVersion: '1.1' })
  } catch (cause) {
    if (!(cause instanceof ParseError)) throw cause
    throw new Error(`Line ${cause.lineNumber} is not valid TOML (${cause.message}).`, { cause })
  }
}

/** Without its `tools`, in which Codex notes the user's approvals. */
function tomlEntryIn(text: string): object | undefined {
  const { mcp_servers: servers } = getStaticTOMLValue(parse(text)) as {
    mcp_servers?: { linework?: object }
  }
  return servers?.linework && { ...servers.linework, tools: undefined }
}

function tomlServer(path: string): Part {
  const isIn = (text: string) => tomlEntryIn(text) !== undefined
  const byHand = (verb: string) =>
    new Error(`Its "mcp_servers" are not written as tables. ${verb} the server by hand.`)
  return {
    name: 'the MCP server',
    path,
    empty: '',
    isIn,
    add(text) {
      if (isIn(text)) return text
      const isInline = parse(text).body[0].body.some(
        (node) =>
          node.type === 'TOMLKeyValue' && getStaticTOMLValue(node.key).join() === 'mcp_servers',
      )
      if (isInline) throw byHand('Add')
      const lineBreak = text.match(/\r?\n/g)?.at(-1) ?? '\n'
      const table = TOML_SERVER.replaceAll('\n', lineBreak)
      if (text === '') return table + lineBreak
      return text.endsWith('\n')
        ? text + lineBreak + table + lineBreak
        : text + lineBreak + lineBreak + table
    },
    remove(text) {
      if (!isDeepStrictEqual(tomlEntryIn(text), tomlEntryIn(TOML_SERVER))) return text
      const tables = parse(text).body[0].body.filter(
        (node) =>
          node.type === 'TOMLTable' &&
          node.resolvedKey[0] === 'mcp_servers' &&
          node.resolvedKey[1] === 'linework',
      )
      const rest = tables.reduceRight((kept, { range: [from, to] }) => {
        const before = kept.slice(0, from).replace(/(?:\r?\n){1,2}$/, '')
        return before === '' ? kept.slice(to).replace(/^\r?\n/, '') : before + kept.slice(to)
      }, text)
      if (isIn(rest)) throw byHand('Remove')
      return rest
    },
  }
}
