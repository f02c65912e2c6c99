// A scripted model: a chat-completions server on loopback that answers from a queue of steps.
import { createServer } from 'node:http'

/**
 * A step is `{ tool, args }`, a list of those for one message, `{ text }` to end the turn, or a function that returns one,
 * given the results so far, the request and the steps to come. Whichever agent asks next gets the next step; once they run out the model says "done".
 * `{ status }` fails the request with that HTTP status. A call with `midStream` sends half of its arguments, and the rest once that function has resolved.
 */
export async function startModel(steps = []) {
  const model = { steps: [...steps], requests: [], results: [], errors: [] }
  const awaited = new Map()
  let callCount = 0

  async function answer(headers, body) {
    const sessionId = headers['x-deepseek-harness-session-id']
    // Titles and compaction summaries are requests too, but not steps of the script.
    if (headers['x-deepseek-harness-compact'] || !body.tools?.length) return { content: 'scripted' }
    model.requests.push({ sessionId, body })
    for (const message of body.messages) {
      const call = awaited.get(message.tool_call_id)
      if (!call) continue
      awaited.delete(call.id)
      model.results.push({ ...call, text: message.content, sessionId })
    }
    const next = model.steps.shift() ?? { text: 'done' }
    const step = typeof next === 'function' ? await next(model.results, body, model.steps) : next
    if (step.status) return step
    if (step.text !== undefined) return { content: step.text }
    return {
      midStream: step.midStream,
      tool_calls: [step].flat().map(({ tool, args = {} }, index) => {
        const id = `call_${server.address().port}_${++callCount}`
        awaited.set(id, { id, tool, args })
        return {
          index,
          id,
          type: 'function',
          function: { name: tool, arguments: JSON.stringify(args) },
        }
      }),
    }
  }

  const server = createServer(async (request, response) => {
    if (request.url !== '/chat/completions') return void response.writeHead(404).end()
    const raw = Buffer.concat(await request.toArray()).toString()
    // A failed script ends the turn: dsh would retry a failed request.
    const { midStream, ...delta } = await answer(request.headers, JSON.parse(raw)).catch(
      (error) => {
        model.errors.push(error)
        return { content: 'script failed' }
      },
    )
    if (delta.status) return void response.writeHead(delta.status).end()
    const usage = { prompt_tokens: Math.ceil(raw.length / 4), completion_tokens: 1 }
    const send = (choice, more) =>
      response.write(`data: ${JSON.stringify({ choices: [{ index: 0, ...choice }], ...more })}\n\n`)
    response.writeHead(200, { 'content-type': 'text/event-stream' })
    const call = midStream && delta.tool_calls[0].function
    const rest = call && call.arguments.slice(call.arguments.length / 2)
    if (call) call.arguments = call.arguments.slice(0, -rest.length)
    send({ delta: { role: 'assistant', ...delta } })
    if (call) {
      await midStream().catch((error) => model.errors.push(error))
      send({ delta: { tool_calls: [{ index: 0, function: { arguments: rest } }] } })
    }
    send({ delta: {}, finish_reason: delta.tool_calls ? 'tool_calls' : 'stop' }, { usage })
    response.end('data: [DONE]\n\n')
  })
  await new Promise((ready) => server.listen(0, '127.0.0.1', ready))
  model.url = `http://127.0.0.1:${server.address().port}`
  model.close = () => server.close().closeAllConnections()
  return model
}
