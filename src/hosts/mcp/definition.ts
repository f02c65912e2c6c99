/** One of our tools as MCP lists one. */
import type { Tool as Definition } from '@modelcontextprotocol/server'
import type { Tool } from '../../engine/tool.ts'
import type { Settings } from '../../settings.ts'
import { plainSchema, type PlainSchema } from '../../tools/json-schema.ts'
import { parametersWithWhy } from '../../tools/why.ts'
import { MAX_MCP_RESULT_LENGTH } from '../library/context.ts'

export function toDefinition(tool: Tool, settings: Settings): Definition {
  return {
    name: tool.name,
    description: tool.describe(settings),
    inputSchema: withOneType(plainSchema(parametersWithWhy(tool))) as Definition['inputSchema'],
    // In MCP, any change that does more than add is destructive, however well it can be undone.
    annotations: {
      readOnlyHint: !tool.writes && !tool.stores,
      destructiveHint: tool.writes,
      openWorldHint: false,
    },
    // Claude Code would hide the tool behind a search, and may cut a result whose rows then count as seen.
    _meta: { 'anthropic/alwaysLoad': true, 'anthropic/maxResultSizeChars': MAX_MCP_RESULT_LENGTH },
  }
}

/** Some providers reject a property with no `type`. So a choice is listed as its first option; the tool still takes them all. */
function withOneType({ oneOf, ...own }: PlainSchema): PlainSchema {
  const schema = { ...oneOf?.[0], ...own }
  if (schema.items) schema.items = withOneType(schema.items)
  if (schema.properties)
    schema.properties = Object.fromEntries(
      Object.entries(schema.properties).map(([name, property]) => [name, withOneType(property)]),
    )
  return schema
}
