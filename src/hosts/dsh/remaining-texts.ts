/** What the model still has of its conversation, after dsh has pruned tool results or put a summary in their place. */
import type { Agent } from './host.ts'

/** Undefined while nothing has been replaced. */
export function remainingTexts({ session }: Agent): string[] | undefined {
  if (session.surface.replaceGeneration === 0) return undefined
  return session.deriveMessages().flatMap((message) => textsIn(message.content))
}

/** Every string in a message, however its blocks nest. The arguments of a tool call are JSON text. */
function textsIn(value: unknown): string[] {
  if (typeof value === 'string') return [value]
  if (typeof value !== 'object' || value === null) return []
  return Object.entries(value).flatMap(([key, field]) =>
    textsIn(key === 'arguments' ? parsed(field) : field),
  )
}

function parsed(json: unknown): unknown {
  try {
    return typeof json === 'string' ? JSON.parse(json) : json
  } catch {
    // The log keeps a model's arguments as they came, malformed ones too.
    return json
  }
}
