// Stands for the host's optional plugin, which registers a tool called `lsp` for all agents.
export const inject = ['tools']

export async function apply(ctx) {
  // After Linework's own `apply`, where a name that is taken would fail the boot.
  await new Promise((resolve) => setImmediate(resolve))
  ctx.tools.register({
    name: 'lsp',
    description: "The host's own.",
    parameters: { type: 'object', properties: {} },
    output: { schema: { type: 'string' }, render: (_given, text) => [{ type: 'text', text }] },
    execute: async () => "The host's own.",
  })
}
