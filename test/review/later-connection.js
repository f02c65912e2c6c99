// From dsh 0.1.5 a plugin's calls go to a path under `/api`, and `rpc.handle` fails. This imitates that interface, not its authentication.
import { text } from 'node:stream/consumers'

export const name = 'later-connection'
export const inject = ['connection', 'webServer']

export function apply(ctx) {
  const register = ({ path, methods, fetch }) =>
    ctx.webServer.register({
      kind: 'exact',
      path,
      async handler(request, response) {
        if (!methods.includes(request.method)) return void response.writeHead(405).end()
        const body = await text(request)
        const answer = await fetch(new Request(`http://localhost${path}`, { method: 'POST', body }))
        response
          .writeHead(answer.status, Object.fromEntries(answer.headers))
          .end(await answer.text())
      },
    })
  Object.getPrototypeOf(ctx.connection).fetch = { register }
  ctx.provide('laterConnection', {})
}
