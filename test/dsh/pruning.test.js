// The real dsh with a small context window, so that it prunes a long result.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { runHeadless } from '../../harness/driver/headless.js'
import { homeWithPlugin } from '../../harness/driver/home.js'
import { numberedLines, scratchFolder } from '../support/scratch.js'

test('a write does not drop rows that dsh has pruned from the context', async () => {
  const text = numberedLines(1200, 'a line of some length, number')
  const project = scratchFolder({ a: text })
  const models = [{ id: 'deepseek-v4-flash', contextWindow: 20_000 }]
  const { results, events } = await runHeadless({
    home: await homeWithPlugin(),
    workspace: project.root,
    patch: [{ id: 'llm-deepseek', config: { models } }],
    steps: [
      { tool: 'read', args: { file_path: 'a' } },
      { tool: 'write', args: { file_path: 'a', content: 'short\n' } },
    ],
  })
  assert.ok(events.some(({ type }) => type === 'compaction/prune'))
  assert.match(results.at(-1).text, /no longer have in your context.*lines: 10\d\d\./)
  assert.equal(project.text('a'), text)
})
