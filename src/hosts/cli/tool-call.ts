/** Runs one tool for a command, and prints what it answers. */
import type { CallContext } from '../../engine/call.ts'
import type { ToolResult } from '../../engine/run-tool.ts'
import type { Tool } from '../../engine/tool.ts'
import type { Settings } from '../../settings.ts'
import { escapeRegExp } from '../../text/words.ts'
import { runWithWhy } from '../../tools/why.ts'
import { closeContext, terminalContext } from '../library/context.ts'
import type { CommonOptions } from './options.ts'
import {
  EXIT,
  interruptible,
  lines,
  paint,
  print,
  printJson,
  withProgress,
  type Text,
} from './terminal.ts'

interface ToolOptions extends CommonOptions {
  /** Where a refusal goes. */
  readonly refusals?: NodeJS.WriteStream
}

export async function callAndPrint(
  tool: Tool | string,
  callArguments: unknown,
  { root = '.', session, json, refusals = process.stderr }: ToolOptions,
): Promise<ToolResult> {
  const context = terminalContext({ root, frontEnd: 'cli' }, session)
  const run = (signal: AbortSignal) => runOne(tool, callArguments, { ...context, signal })
  const result = await withProgress(`Running ${nameOf(tool)}`, () => interruptible(run)).finally(
    () => closeContext(context),
  )
  if (json) printJson(result)
  else print(result.ok ? process.stdout : refusals, paintRows(result.text, context.settings))
  return result
}

const nameOf = (tool: Tool | string) => (typeof tool === 'string' ? tool : tool.name)

/** The catalog loads every tool, which a command that brings its own need not wait for. */
async function runOne(
  tool: Tool | string,
  given: unknown,
  context: CallContext,
): Promise<ToolResult> {
  if (typeof tool !== 'string' && context.settings.tools[tool.group])
    return runWithWhy(tool, given, context)
  return (await import('../../tools/catalog.ts')).runNamedTool(nameOf(tool), given, context)
}

export function exitCodeOf(result: ToolResult): number {
  if (result.ok) return EXIT.done
  return result.code === 'UNKNOWN_TOOL' ? EXIT.usage : EXIT.refused
}

/** The words stay exactly those that a model is shown. */
function paintRows(text: string, { separator }: Settings): Text {
  const label = new RegExp(`^(?:(?:\\d+:)?[A-Za-z\\d]{2,}|-)${escapeRegExp(separator)}`)
  return lines(
    text.split('\n').map((row) => {
      const anchor = label.exec(row)?.[0]
      if (anchor?.startsWith('-')) return paint('red', row)
      if (anchor) return [paint('dim', anchor), row.slice(anchor.length)]
      if (row.startsWith('Note: ')) return paint('yellow', row)
      return /:\d+(?:-\d+)?(?: of \d+)?$/.test(row) ? paint('cyan', row) : row
    }),
  )
}
