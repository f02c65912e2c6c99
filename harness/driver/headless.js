// Runs one headless dsh task against the scripted model.
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { runDsh, temporaryFolder } from './home.js'
import { startModel } from './model.js'

/** A loader row that adds the plugin in `file`, which is how a test or the benchmark gets inside the host. */
export function pluginRow(file, config = {}) {
  return {
    insert: [
      { id: `equipment-${file.replace(/\W/g, '-')}`, name: pathToFileURL(file).href, config },
    ],
  }
}

/**
 * `patch` adds loader rows. Returns the `results` as the model saw them, its `requests`, the logged `events`, and dsh's `output`.
 */
export async function runHeadless({
  home,
  workspace,
  prompt = 'Do the task.',
  steps,
  env,
  node,
  patch = [],
}) {
  const scratch = temporaryFolder('run')
  const logs = join(scratch, 'sessions')
  const overlay = join(scratch, 'overlay.yml')
  writeFileSync(
    overlay,
    JSON.stringify([
      {
        id: 'session-persistence-jsonl',
        config: { root: logs, compression: 'none', packChunks: false },
      },
      ...patch,
    ]),
  )
  const model = await startModel(steps)
  try {
    const output = await runDsh(home, ['--profile', 'headless', '--patch', overlay, prompt], {
      cwd: workspace,
      modelUrl: model.url,
      env,
      node,
    })
    if (model.errors.length > 0) throw model.errors[0]
    if (model.steps.length > 0)
      throw new Error(`dsh ended with ${model.steps.length} steps left:\n${output}`)
    const events = (existsSync(logs) ? readdirSync(logs, { recursive: true }) : [])
      .filter((name) => name.endsWith('.jsonl'))
      .flatMap((name) =>
        readFileSync(join(logs, name), 'utf8')
          .trim()
          .split('\n')
          .map((line) => JSON.parse(line)),
      )
    return { results: model.results, requests: model.requests, events, output }
  } finally {
    model.close()
  }
}
