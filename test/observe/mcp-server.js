// An MCP server with a tool that deletes a file.
import { rmSync } from 'node:fs'
import { equipment } from '../support/cli.js'

const { McpServer } = equipment('@modelcontextprotocol/sdk/server/mcp.js')
const { StdioServerTransport } = equipment('@modelcontextprotocol/sdk/server/stdio.js')
const { z } = equipment('zod')

const server = new McpServer({ name: 'files', version: '1.0.0' })
server.registerTool('delete', { inputSchema: { path: z.string() } }, ({ path }) => {
  rmSync(path)
  return { content: [{ type: 'text', text: 'Deleted.' }] }
})
await server.connect(new StdioServerTransport())
