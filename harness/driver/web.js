// Runs `dsh web` against the scripted model, for several turns, presets, forks and restarts.
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout } from 'node:timers/promises'
import { spawnDsh, temporaryFolder } from './home.js'
import { startModel } from './model.js'

export async function waitFor(what, probe) {
  for (const deadline = Date.now() + 60_000; Date.now() < deadline; await setTimeout(25)) {
    const found = await probe()
    if (found) return found
  }
  throw new Error(`Gave up waiting for ${what()}`)
}

/** `patch` adds loader rows. */
export async function startWeb({ home, cwd = home, env, patch = [] }) {
  const overlay = join(temporaryFolder('web'), 'overlay.yml')
  writeFileSync(overlay, JSON.stringify(patch))
  const model = await startModel()
  const dsh = spawnDsh(
    home,
    ['--profile', 'web', '--patch', overlay, '--host', '127.0.0.1', '--port', '0', '--no-open'],
    {
      cwd,
      modelUrl: model.url,
      env,
    },
  )
  const stop = async () => {
    dsh.child.kill()
    await dsh.exited
    model.close()
  }
  const url = await waitFor(
    () => `dsh web:\n${dsh.output}`,
    () => /http:\/\/127\.0\.0\.1:\d+/.exec(dsh.output)?.[0],
  ).catch(async (error) => {
    await stop()
    throw error
  })

  let requestCount = 0
  async function request(method, payload, signal) {
    const body = JSON.stringify({
      type: 'client-request',
      rpcId: `request-${++requestCount}`,
      method,
      payload,
    })
    const response = await fetch(`${url}/api/${method}`, {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body,
      signal,
    })
    const { result } = await response.json()
    if (!result.ok) throw new Error(`${method} failed: ${JSON.stringify(result)}`)
    return result.value
  }
  const endedTurns = async (sessionId) =>
    (await request('session.history', { sessionId })).events
      .filter(({ event }) => event.type === 'turn/end')
      .at(-1)?.event.seq

  /** Runs one turn to its end. Returns that turn's `results` and `requests`. */
  async function turn(sessionId, prompt, steps) {
    const [resultCount, modelRequestCount, ended] = [
      model.results.length,
      model.requests.length,
      await endedTurns(sessionId),
    ]
    model.steps.push(...steps)
    await request('session.prompt', {
      sessionId,
      mode: 'queue',
      content: [{ type: 'text', text: prompt }],
    })
    await waitFor(
      () => `the turn to end:\n${dsh.output}`,
      async () => (await endedTurns(sessionId)) !== ended,
    )
    if (model.errors.length > 0) throw model.errors[0]
    return {
      results: model.results.slice(resultCount),
      requests: model.requests.slice(modelRequestCount),
    }
  }

  return { url, request, turn, stop }
}
