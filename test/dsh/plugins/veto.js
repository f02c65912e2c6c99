// Another plugin: it vetoes writes to one file, and logs what the host is told was observed.
import { appendFileSync } from 'node:fs'

export const name = 'veto'

export function apply(ctx, { log }) {
  ctx.on(
    'fs/write-intent',
    (target, _actor, next) => {
      if (target.displayPath.endsWith('guarded')) throw new Error('guarded by policy')
      return next()
    },
    { prepend: true },
  )
  ctx.on('fs/observed', (target, observation) =>
    appendFileSync(log, `${JSON.stringify({ path: target.targetKey, ...observation })}\n`),
  )
}
