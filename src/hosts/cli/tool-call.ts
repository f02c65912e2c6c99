/** Runs one tool for a command, and prints what it answers. */
import type { Settings } from '../../settings.ts'
import { escapeRegExp } from '../../text/words.ts'
import type { ToolResult } from '../../engine/run-tool.ts'
import { terminalSession } from '../library/project.ts'
import { openWorkspace } from '../library/workspace.ts'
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

export const TOOL_OPTIONS = {
  root: { type: 'string' },
  session: { type: 'string' },
  json: { type: 'boolean' },
} as const

interface ToolOptions {
  readonly root?: string | undefined
  readonly session?: string | undefined
  readonly json?: boolean | undefined
  /** Where a refusal goes. */
  readonly refusals?: NodeJS.WriteStream
}

export async function callAndPrint(
  tool: string,
  callArguments: unknown,
  { root = '.', session, json, refusals = process.stderr }: ToolOptions,
): Promise<ToolResult> {
  const workspace = await openWorkspace({ root, frontEnd: 'cli' })
  try {
    const { call } = workspace.session(session ?? terminalSession(workspace.root))
    const result = await withProgress(`Running ${tool}`, () =>
      interruptible((signal) => call(tool, callArguments, { signal })),
    )
    if (json) printJson(result)
    else print(result.ok ? process.stdout : refusals, paintRows(result.text, workspace.settings))
    return result
  } finally {
    await workspace.close()
  }
}

export function exitCodeOf(result: ToolResult): number {
  return result.ok ? EXIT.done : result.code === 'UNKNOWN_TOOL' ? EXIT.usage : EXIT.refused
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
