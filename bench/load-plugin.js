// A dsh plugin with one tool, which loads Linework into the idle host and answers how long that took.
export const inject = ['tools']

export function apply(ctx, { entry }) {
  ctx.tools.register({
    name: 'load_plugin',
    description: 'Loads the plugin.',
    parameters: { type: 'object', properties: {} },
    output: { schema: { type: 'string' }, render: (_given, text) => [{ type: 'text', text }] },
    async execute() {
      const start = performance.now()
      const plugin = await import(entry)
      const imported = performance.now()
      await ctx.plugin({ ...plugin })
      return JSON.stringify({ importing: imported - start, applying: performance.now() - imported })
    },
  })
}
