// Builds dist/client.js, the one script that dsh's web UI loads for the cards.
import { join } from 'node:path'
import { build } from 'esbuild'

const root = join(import.meta.dirname, '..')
const shared = { absWorkingDir: root, bundle: true, tsconfigRaw: {}, logLevel: 'warning' }

/** The settings card is drawn from this. Node 20 cannot import TypeScript, so the schema is bundled first. */
async function settingsSchema() {
  const contents = `
    import { toJsonSchema } from '@valibot/to-json-schema'
    import { settingsSchema } from './src/settings.ts'
    export default toJsonSchema(settingsSchema, { ignoreActions: ['check'] })`
  const { outputFiles } = await build({
    ...shared,
    write: false,
    stdin: { contents, resolveDir: root },
    format: 'esm',
    platform: 'node',
  })
  return (
    await import(
      `data:text/javascript;base64,${Buffer.from(outputFiles[0].contents).toString('base64')}`
    )
  ).default
}

export async function buildClient() {
  return build({
    ...shared,
    entryPoints: ['web/index.tsx'],
    outfile: 'dist/client.js',
    format: 'cjs',
    platform: 'browser',
    target: 'es2022',
    jsx: 'automatic',
    minify: true,
    metafile: true,
    loader: { '.css': 'text' },
    // The page supplies these through `require`.
    external: ['react', 'react/jsx-runtime', '@deepseek-ai/*'],
    define: { SETTINGS_SCHEMA: JSON.stringify(await settingsSchema()) },
    banner: {
      js: "window.__ModuleLoader__.load({ id: 'dsh-linework', factory(require) { const module = { exports: {} }, exports = module.exports;",
    },
    footer: { js: 'return module.exports } })' },
  })
}
