// A scripted model: a chat-completions server on loopback that answers from a queue of steps.
import { createServer } from 'node:http'

/**
 * A step is `{ tool, args }`, a list of those for one message, `{ text }` to end the turn, or a function that returns one,
 * given the results so far, the request and the steps to come. Whichever agent asks next gets the next step; once they run out the model says "done".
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
    if (step.text !== undefined) return { content: step.text }
    return {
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
    const delta = await answer(request.headers, JSON.parse(raw)).catch(
      (error) => (model.errors.push(error), { content: 'script failed' }),
    )
    const usage = { prompt_tokens: Math.ceil(raw.length / 4), completion_tokens: 1 }
    const chunks = [
      { choices: [{ index: 0, delta: { role: 'assistant', ...delta } }] },
      {
        choices: [{ index: 0, delta: {}, finish_reason: delta.tool_calls ? 'tool_calls' : 'stop' }],
        usage,
      },
    ]
    response.writeHead(200, { 'content-type': 'text/event-stream' })
    response.end(
      `${chunks.map((chunk) => `data: ${JSON.stringify(chunk)}\n\n`).join('')}data: [DONE]\n\n`,
    )
  })
  await new Promise((ready) => server.listen(0, '127.0.0.1', ready))
  model.url = `http://127.0.0.1:${server.address().port}`
  model.close = () => server.close().closeAllConnections()
  return model
}
