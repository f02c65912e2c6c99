// A scripted model on loopback that speaks the Messages, Responses and Gemini APIs.
import { once } from 'node:events'
import { createServer } from 'node:http'
import { text } from 'node:stream/consumers'

const usage = { input_tokens: 1, output_tokens: 1, total_tokens: 2 }

/** Each gives the events that stream one answer: a call `{ name, input, namespace? }`, or with none the last words. */
const APIS = {
  messages(call, id) {
    const block = call
      ? { type: 'tool_use', id: `toolu_${id}`, name: call.name, input: {} }
      : { type: 'text', text: '' }
    const delta = call
      ? { type: 'input_json_delta', partial_json: JSON.stringify(call.input) }
      : { type: 'text_delta', text: 'Done.' }
    const message = {
      id: `msg_${id}`,
      type: 'message',
      role: 'assistant',
      model: 'scripted',
      content: [],
      usage,
    }
    return [
      { type: 'message_start', message },
      { type: 'content_block_start', index: 0, content_block: block },
      { type: 'content_block_delta', index: 0, delta },
      { type: 'content_block_stop', index: 0 },
      { type: 'message_delta', delta: { stop_reason: call ? 'tool_use' : 'end_turn' }, usage },
      { type: 'message_stop' },
    ]
  },

  responses(call, id) {
    const { name, namespace, input } = call ?? {}
    const named = { call_id: `call_${id}`, name, namespace }
    let item = {
      type: 'message',
      role: 'assistant',
      content: [{ type: 'output_text', text: 'Done.' }],
    }
    if (typeof input === 'string') item = { type: 'custom_tool_call', ...named, input }
    else if (call) item = { type: 'function_call', ...named, arguments: JSON.stringify(input) }
    return [
      { type: 'response.created', response: { id: `resp_${id}` } },
      { type: 'response.output_item.done', item },
      { type: 'response.completed', response: { id: `resp_${id}`, usage } },
    ]
  },

  streamGenerateContent(call) {
    const part = call ? { functionCall: { name: call.name, args: call.input } } : { text: 'Done.' }
    return [{ candidates: [{ content: { role: 'model', parts: [part] }, finishReason: 'STOP' }] }]
  },
}

/** Makes the `calls` one by one. A request that offers no tools is a client's side question, and gets none of them. */
export async function startModel(calls) {
  const requests = []
  const server = createServer(async (request, response) => {
    const api = APIS[/(\w+)(?:\?|$)/.exec(request.url)?.[1]]
    const body = await text(request)
    if (!api || request.method !== 'POST') return response.writeHead(404).end()
    const parsed = JSON.parse(body)
    const call = parsed.tools?.length ? calls[requests.push(parsed) - 1] : undefined
    response.writeHead(200, { 'content-type': 'text/event-stream' })
    for (const event of api(call, requests.length))
      response.write(
        `${event.type ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`,
      )
    response.end()
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    requests,
    close: () => server.close().closeAllConnections(),
  }
}
