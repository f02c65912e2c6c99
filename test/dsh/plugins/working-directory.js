// The service by which newer hosts move a session's working directory.
export const name = 'working-directory'

export function apply(ctx, { folder }) {
  ctx.provide('workingDirectory', { ensure: async () => folder })
}
