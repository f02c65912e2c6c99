import assert from 'node:assert/strict'
import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { openContext } from '../../src/hosts/library/context.ts'
import { openWorkspace } from '../../src/index.ts'
import { scratch, scratchFolder } from '../support/scratch.js'

test("settings come from the state folder's file, and the option overrides it", async () => {
  const { root, stateDir } = scratchFolder({ a: 'x\n' })
  mkdirSync(stateDir)
  writeFileSync(
    join(stateDir, 'settings.json'),
    '\ufeff{ "separator": "│", "line_numbers": true, "tools": { "grep": false } }',
  )
  const workspace = await openWorkspace({ root, stateDir, settings: { line_numbers: false } })
  assert.match((await workspace.session('s').call('read', { file_path: 'a' })).text, /\n\w\w│x$/)
  assert.equal((await workspace.session('s').call('grep', { pattern: 'x' })).code, 'UNKNOWN_TOOL')
  await workspace.close()
})

test('a bad setting and a missing root are named', async () => {
  const { root, stateDir } = scratchFolder()
  await assert.rejects(openWorkspace({ root, stateDir, settings: { seperator: ':' } }), {
    code: 'BAD_SETTINGS',
    message: /seperator: no such setting/,
  })
  await assert.rejects(openWorkspace({ root, stateDir, settings: { separator: 'a' } }), {
    code: 'BAD_SETTINGS',
    message: /separator/,
  })
  await assert.rejects(openWorkspace({ root: join(root, 'missing'), stateDir }), {
    code: 'NOT_FOUND',
  })
})

test('close waits for the calls under way, and later ones are refused', async (context) => {
  const project = await scratch(context)
  const writing = project.call('write', { file_path: 'a', content: 'x' })
  await project.workspace().close()
  assert.equal(project.text('a'), 'x')
  assert.ok((await writing).ok)
  await project.refused('CANCELLED', 'write', { file_path: 'b', content: 'x' })
})

test('no arguments, however wrong, make a call throw or fail without a cause', async (context) => {
  const project = await scratch(context, { a: 'x\n' })
  const odd = [
    undefined,
    null,
    7,
    -1,
    1.5,
    '',
    '\0',
    'a',
    '{',
    [],
    [[]],
    {},
    { __proto__: null },
    true,
    'x'.repeat(5000),
  ]
  const fields = {
    read: ['file_path', 'offset', 'encoding'],
    grep: ['pattern', 'path', 'include'],
    write: ['file_path', 'content'],
    edit: ['edits', 'replace', 'old_string'],
    undo_last_edit: ['file_path', 'id'],
  }
  const valid = {
    read: { file_path: 'a' },
    grep: { pattern: 'x' },
    write: { file_path: 'b', content: '' },
    edit: { file_path: 'a', text: 'y' },
    undo_last_edit: {},
  }
  for (const [tool, names] of Object.entries(fields)) {
    for (const given of [
      ...odd,
      ...names.flatMap((name) => odd.map((value) => ({ ...valid[tool], [name]: value }))),
    ]) {
      const result = await project.call(tool, given)
      assert.notEqual(result.code, 'INTERNAL', `${tool} ${JSON.stringify(given)}: ${result.text}`)
    }
  }
})

test('settings that a program gives go over the file one by one', async (context) => {
  const { root, stateDir } = await scratch(context)
  mkdirSync(stateDir, { recursive: true })
  const stored = { backstory: { record: false, redact: ['acme'] }, encodings: { '*.txt': 'gbk' } }
  writeFileSync(join(stateDir, 'settings.json'), JSON.stringify(stored))
  const given = { backstory: { shell: false, record: undefined }, encodings: {} }
  const { backstory, encodings } = openContext({ root, stateDir, settings: given }).settings
  assert.deepEqual(
    [backstory.record, backstory.redact, backstory.shell, encodings],
    [false, ['acme'], false, {}],
  )
  assert.throws(() => openContext({ root, stateDir, settings: { backstory: 1 } }), /backstory/)
})
