// What a person types into a command or the settings, and what the host is told a call produces.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { names } from '../../scripts/encoding-names.mjs'
import { parseTarget } from '../../src/backstory/target.ts'
import { producedPaths } from '../../src/hosts/dsh/produced.ts'
import { parseSettings } from '../../src/settings.ts'
import stored from '../../src/text/encoding-names.json' with { type: 'json' }
import { enabledTools } from '../../src/tools/catalog.ts'

test('a path and its lines are understood as people write them, and a name that exists is taken literally', () => {
  const FILES = ['a b.ts', '@scope/x', 'chapter 4', 'chapter', 'odd#L2', '"quoted"']
  const parse = (given) =>
    Object.values(parseTarget(given, (path) => FILES.includes(path))).join('|')
  for (const given of [
    'a b.ts:4',
    'a b.ts 4',
    'a b.ts#L4',
    'a b.ts：4',
    '@"a b.ts" 4',
    '@"a b.ts":4',
    "'a b.ts:4'",
    '“a b.ts”：4',
    'a b.ts:4:12',
  ])
    assert.equal(parse(given), 'a b.ts|4', given)
  for (const given of ['a b.ts:4-9', 'a b.ts#L4-L9', '`a b.ts` 4–9'])
    assert.equal(parse(given), 'a b.ts|4|9', given)
  for (const name of FILES) assert.equal(parse(name), name)
  assert.equal(parse('@@scope/x:2'), '@scope/x|2')
  assert.equal(parse('@"not here":2'), 'not here|2')
  assert.throws(() => parse('a b.ts:end'), /"end" is no line or range/)
})

test('the settings take the encodings that the library knows, and no others', () => {
  assert.equal(stored, names, 'Run scripts/encoding-names.mjs.')
  const check = (name) => parseSettings({ encodings: { '*.txt': name } }, 'it')
  for (const name of ['gbk', 'Shift_JIS', 'windows-1252', 'latin-1', 'ISO-8859-1', 'utf-8'])
    check(name)
  for (const name of ['gbkk', '', 'gbk中'])
    assert.throws(() => check(name), /must name an encoding, such as "gbk"/)
})

test('a call produces the files that it leaves, and no folder', () => {
  const tools = enabledTools(parseSettings({}, 'the defaults'))
  const produced = (name, given) =>
    producedPaths(
      tools.find((tool) => tool.name === name),
      given,
    ).join()
  const edits = [{ delete: 'ab' }, { create: 'new' }, { rename: 'x', to: 'y' }, { remove: 'z' }]
  assert.equal(
    produced('edit', { file_path: 'Makefile', edits: JSON.stringify(edits) }),
    'Makefile,new,y',
  )
  assert.equal(produced('edit', { file_path: 'src', old_string: 'a', replace_all: true }), '')
  assert.equal(produced('ast_edit', { path: 'a.js', pattern: 'a' }), 'a.js')
  assert.equal(produced('ast_edit', { path: 'a.js', pattern: 'a', dry_run: true }), '')
  const patch = '*** Begin Patch\n*** Add File: a\n+1\n*** Delete File: b\n*** End Patch'
  assert.match(produced('patch_apply', { input: patch, cwd: 'src' }), /^src.a$/)
  assert.equal(produced('patch_apply', { patch: 'no patch' }), '')
})
