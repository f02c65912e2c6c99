/** Runs one tool for a command, and prints what it answers. */
import type { ToolResult } from '../../engine/run-tool.ts'
import type { Settings } from '../../settings.ts'
import { escapeRegExp } from '../../text/words.ts'
import { runNamedTool } from '../../tools/catalog.ts'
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
  tool: string,
  callArguments: unknown,
  { root = '.', session, json, refusals = process.stderr }: ToolOptions,
): Promise<ToolResult> {
  const context = terminalContext({ root, frontEnd: 'cli' }, session)
  const run = (signal: AbortSignal) => runNamedTool(tool, callArguments, { ...context, signal })
  const result = await withProgress(`Running ${tool}`, () => interruptible(run)).finally(() =>
    closeContext(context),
  )
  if (json) printJson(result)
  else print(result.ok ? process.stdout : refusals, paintRows(result.text, context.settings))
  return result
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
