// Another plugin, with a tool that writes behind Linework's back. With `diesOnceGone`, the host dies as by a kill once that file has gone.
import { existsSync, writeFileSync } from 'node:fs'

export const inject = ['tools']

export function apply(ctx, { diesOnceGone }) {
  if (diesOnceGone)
    setInterval(() => existsSync(diesOnceGone) || process.kill(process.pid, 'SIGKILL'), 10).unref()
  ctx.tools.register({
    name: 'scribble',
    description: 'Writes a file.',
    parameters: { type: 'object', properties: { path: { type: 'string' } } },
    output: { schema: { type: 'string' }, render: (_, text) => [{ type: 'text', text }] },
    async execute({ path }) {
      writeFileSync(path, 'scribbled\n')
      return 'Done.'
    },
  })
}
