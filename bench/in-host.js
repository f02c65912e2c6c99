// Runs a measurement inside the real dsh, with one agent that has our tools and one that has the built-ins.
import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { pluginRow, runHeadless } from '../harness/driver/headless.js'
import { homeWithPlugin, temporaryFolder } from '../harness/driver/home.js'

/**
 * Calls `measure({ ours, builtIn, addTool }, input)` of the module at `moduleUrl` in the host, and returns its JSON result.
 * `ours` and `builtIn` each run a tool through the host's tool runtime. `addTool(name, execute)` registers one that returns text.
 */
export async function inHost(
  moduleUrl,
  input,
  { workspace = temporaryFolder('bench'), settings = {} } = {},
) {
  const home = await homeWithPlugin()
  // The measuring is itself a tool call, whose own files would be recorded as a command's.
  const own = { observe: false, ...settings }
  writeFileSync(join(home, 'settings.yaml'), JSON.stringify({ 'dsh-linework': own }))
  const output = join(home, 'measured.json')
  const steps = [
    {
      tool: 'subagent',
      args: { description: 'Measure', prompt: 'Measure', run_in_background: false },
    },
    { tool: 'measure' },
    { text: 'Measured.' },
  ]
  const { results } = await runHeadless({
    home,
    workspace,
    steps,
    patch: [pluginRow(import.meta.filename, { moduleUrl, input: { ...input, workspace }, output })],
  })
  if (results[0].text !== 'measured') throw new Error(results[0].text)
  return JSON.parse(readFileSync(output, 'utf8'))
}

export const name = 'bench'
export const inject = ['tools', 'agents']

export function apply(ctx, { moduleUrl, input, output }) {
  // The subagent keeps the built-ins, because their names are taken before Linework gets to it.
  const keepBuiltIns = ({ agent }) => {
    if (agent.session.header.parentSession)
      for (const tool of ['read', 'write', 'edit', 'grep'])
        agent.ctx.tools.register(ctx.tools.get(tool))
  }
  ctx.on('agent/created', keepBuiltIns, { prepend: true })

  let callCount = 0
  const callerFor = (agent, signal) => async (tool, callArguments) => {
    const result = await ctx.tools.execute({
      callId: `bench-${++callCount}`,
      name: tool,
      arguments: callArguments,
      agent,
      signal,
    })
    if (result.isError) throw new Error(`${tool}: ${result.error.message}`)
    return result
  }
  const addTool = (tool, execute) =>
    ctx.tools.register({
      name: tool,
      description: 'A part of the benchmark.',
      parameters: { type: 'object', properties: {} },
      output: { schema: { type: 'string' }, render: (_given, text) => [{ type: 'text', text }] },
      execute: async (...parameters) => execute(...parameters),
    })
  addTool('measure', async (_given, { agent, signal }) => {
    const callers = {
      ours: callerFor(ctx.agents.get(agent.session.header.parentSession), signal),
      builtIn: callerFor(agent, signal),
      addTool,
    }
    writeFileSync(output, JSON.stringify(await (await import(moduleUrl)).measure(callers, input)))
    return 'measured'
  })
}
