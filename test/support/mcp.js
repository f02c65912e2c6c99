// Drives `linework mcp` with the SDK's own clients.
import { environmentFor, equipment, LINEWORK } from './cli.js'

const PACKAGES = {
  current: ['@modelcontextprotocol/client', '@modelcontextprotocol/client/stdio'],
  first: ['@modelcontextprotocol/sdk/client/index.js', '@modelcontextprotocol/sdk/client/stdio.js'],
}

/** `sdk` is the SDK's current or first major version. `options` go to its Client. `call` gives `{ ok, code, text }`. */
export async function connectMcp(
  folder,
  {
    name = 'test-client',
    sdk = 'current',
    options,
    words = [],
    bin = LINEWORK,
    node = process.execPath,
  } = {},
) {
  const [{ Client }, { StdioClientTransport }] = PACKAGES[sdk].map((specifier) =>
    equipment(specifier),
  )
  const client = new Client({ name, version: '1.0.0' }, options)
  const transport = new StdioClientTransport({
    command: node,
    args: [bin, 'mcp', '--root', folder.root, ...words],
    env: environmentFor(folder),
  })
  await client.connect(transport)
  const call = async (tool, callArguments, ...more) => {
    const {
      content,
      isError,
      _meta: meta,
    } = await client.callTool({ name: tool, arguments: callArguments }, ...more)
    return { ok: !isError, code: meta?.['linework/code'], text: content[0].text }
  }
  return { client, transport, call, close: () => client.close() }
}
