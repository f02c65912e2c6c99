// Every grammar from the packed tarball, as `dsh plugin add` installs it with no flags.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { runHeadless } from '../../harness/driver/headless.js'
import { homeWithPlugin } from '../../harness/driver/home.js'
import { rowsIn } from '../support/rows.js'
import { scratchFolder } from '../support/scratch.js'
import { SAMPLES } from './samples.js'

test('in dsh each language is searched and rewritten, a file is outlined, and a slip is reported', async () => {
  const project = scratchFolder({
    ...Object.fromEntries(SAMPLES.map(({ name, before }) => [name, before])),
    'slip.py': 'def f():\n    return (1)\n',
  })
  const { results } = await runHeadless({
    home: await homeWithPlugin(),
    workspace: project.root,
    steps: [
      SAMPLES.map(({ pattern, language }) => ({ tool: 'ast_grep', args: { pattern, language } })),
      SAMPLES.map(({ pattern, rewrite, name }) => ({
        tool: 'ast_edit',
        args: { pattern, rewrite, path: name },
      })),
      {
        tool: 'ast_edit',
        args: { pattern: 'return $A', rewrite: 'yield $A', path: 'slip.py', dry_run: true },
      },
      { tool: 'read', args: { file_path: 'slip.py', outline: true } },
      { tool: 'edit', args: { file_path: 'slip.py', old_string: '(1)', new_string: '(1' } },
    ],
  })
  SAMPLES.forEach(({ name, before, line, after }, index) => {
    assert.deepEqual(
      rowsIn(results[index].text).map((row) => row.line),
      [before.split('\n')[line - 1]],
      results[index].text,
    )
    assert.equal(project.text(name), after, results[SAMPLES.length + index].text)
  })
  assert.match(results.at(-3).text, /\+\| {4}yield \(1\)/)
  assert.match(results.at(-2).text, /:1-2\n\w+\|def f\(\):$/)
  assert.match(results.at(-1).text, /New syntax error in slip\.py/)
})
