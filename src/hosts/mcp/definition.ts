/** One of our tools as MCP lists one. */
import type { Tool as Definition } from '@modelcontextprotocol/server'
import type { Tool } from '../../engine/tool.ts'
import type { Settings } from '../../settings.ts'
import { plainSchema } from '../../tools/json-schema.ts'

export function toDefinition(tool: Tool, settings: Settings): Definition {
  return {
    name: tool.name,
    description: tool.describe(settings),
    inputSchema: plainSchema(tool.parameters) as Definition['inputSchema'],
    // In MCP, any change that does more than add is destructive, however well it can be undone.
    annotations: {
      readOnlyHint: !tool.writes && !tool.stores,
      destructiveHint: tool.writes,
      openWorldHint: false,
    },
  }
}
