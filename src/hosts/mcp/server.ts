/** Serves the tools over MCP on standard input and output, to clients of the 2025 revisions and of later ones. */
import {
  CLIENT_INFO_META_KEY,
  ProtocolError,
  ProtocolErrorCode,
  Server,
  type Implementation,
  type ServerContext,
} from '@modelcontextprotocol/server'
import { serveStdio, StdioServerTransport } from '@modelcontextprotocol/server/stdio'
import manifest from '../../../package.json' with { type: 'json' }
import { clip } from '../../text/words.ts'
import { enabledTools } from '../../tools/catalog.ts'
import { WHY_GUIDE } from '../../tools/why.ts'
import { Calls, MAX_NAME_LENGTH } from './calls.ts'
import { toDefinition } from './definition.ts'

export interface ServeOptions {
  readonly root: string
  /** By default, each conversation has its own. */
  readonly session: string | undefined
  readonly signal: AbortSignal
  /** Is told of messages that cannot be answered. */
  report(problem: string): void
}

const MAX_PROBLEM_LENGTH = 300

/** Returns once the client has gone or `signal` is aborted, and the calls under way have landed or rolled back. */
export async function serve({ root, session, signal, report }: ServeOptions): Promise<void> {
  const calls = new Calls(root, session)
  await new Promise<void>((finish) => {
    const transport = new StdioServerTransport()
    const connection = serveStdio(() => createServer(calls), {
      transport,
      onerror: (error) => report(clip(error.message, MAX_PROBLEM_LENGTH)),
    })
    // The SDK has no event for the end of a connection but the transport's one callback, which it has just taken.
    const { onclose } = transport
    Object.assign(transport, {
      onclose() {
        onclose?.()
        finish()
      },
    })
    if (signal.aborted) void connection.close()
    signal.addEventListener('abort', () => void connection.close())
  })
  await calls.close()
}

/** The low-level server, because `McpServer` would reject the small mistakes in arguments that our tools accept. */
function createServer(calls: Calls): Server {
  const { root, settings } = calls.site
  const tools = enabledTools(settings)
  const instructions = [
    `Paths start from ${root} and must stay inside it.`,
    ...tools.flatMap((tool) => tool.guide?.(settings) ?? []),
    WHY_GUIDE,
  ].join('\n')
  const server = new Server(
    { name: 'linework', title: 'Linework', version: manifest.version },
    { capabilities: { tools: {} }, instructions },
  )

  const clientName = ({ mcpReq }: ServerContext) => {
    // Since the 2026 revision a client names itself in every request, or not at all.
    const client =
      (mcpReq.envelope as Record<string, Implementation> | undefined)?.[CLIENT_INFO_META_KEY] ??
      server.getClientVersion()
    return clip(client?.name || 'unnamed', MAX_NAME_LENGTH)
  }

  server.setRequestHandler('tools/list', () => ({
    tools: tools.map((tool) => toDefinition(tool, settings)),
  }))
  server.setRequestHandler('tools/call', async ({ params }, context) => {
    const result = await calls.run(clientName(context), params, context.mcpReq.signal)
    // No structured content: clients pass it to the model beside the text, or in its place, at twice the tokens.
    const content = [{ type: 'text' as const, text: result.text }]
    if (result.ok) return { content }
    if (result.code === 'UNKNOWN_TOOL')
      throw new ProtocolError(ProtocolErrorCode.InvalidParams, result.text)
    return { content, isError: true, _meta: { 'linework/code': result.code } }
  })
  return server
}
