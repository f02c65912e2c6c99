// What models really send.
import assert from 'node:assert/strict'
import { writeFileSync } from 'node:fs'
import { test } from 'node:test'
import { numberedLines, scratch } from '../support/scratch.js'

async function fileOf(context, text, name = 'a') {
  const project = await scratch(context, { [name]: text })
  return [project, await project.anchors(name)]
}

test('a retyped neighbour is written and reported; an honest double is not reported', async (context) => {
  const [project, [, body]] = await fileOf(context, 'if (ok) {\n  go();\n}\n')
  assert.match(
    (await project.edit('a', { replace: body, text: '  stop();\n}' })).text,
    /Lines 3 and 4 of a now both read "}"/,
  )
  assert.equal(project.text('a'), 'if (ok) {\n  stop();\n}\n}\n')
  await project.ok('undo_last_edit')
  assert.doesNotMatch(
    (await project.edit('a', { replace: (await project.anchors('a'))[1], text: 'while (x) {\n}' }))
      .text,
    /both read/,
  )
  assert.equal(project.text('a'), 'if (ok) {\nwhile (x) {\n}\n}\n')
})

test('a pasted anchor is stripped with a notice, in edits, old_string and writes', async (context) => {
  const [project, [size, name]] = await fileOf(context, 'size = 1\nname = a\n')
  assert.match(
    (await project.edit('a', { replace: size, text: `${size}|size = 2` })).text,
    /Removed the pasted anchor/,
  )
  await project.ok('write', { file_path: 'a', content: `size = 3\n${name}|name = a\n` })
  assert.equal(project.text('a'), 'size = 3\nname = a\n')
  await project.ok('edit', {
    file_path: 'a',
    old_string: `${name}|name = a`,
    new_string: `${name}|name = b`,
  })
  assert.equal(project.text('a'), 'size = 3\nname = b\n')
})

test('a prefix that may or may not be pasted is refused, unless exact says that it is meant', async (context) => {
  const [project, [first]] = await fileOf(context, numberedLines(9))
  const call = { file_path: 'a', edits: [{ after: '$', text: `${first}|data` }] }
  await project.refused('PASTED_ANCHORS', 'edit', call)
  await project.refused('PASTED_ANCHORS', 'write', { file_path: 'a', content: `${first}|data\n` })
  await project.ok('edit', { ...call, exact: true })
  assert.ok(project.text('a').endsWith(`${first}|data\n`))
})

test('an innocent prefix is written as given', async (context) => {
  const [project, [first]] = await fileOf(context, 'de|Germany\n\n\nfr|France\n')
  await project.edit('a', { after: '$', text: `id|name\n- eggs\n${first}|Somewhere` })
  assert.equal(
    project.text('a'),
    `de|Germany\n\n\nfr|France\nid|name\n- eggs\n${first}|Somewhere\n`,
  )
})

test("a row serves as its anchor, unless the text is another line's", async (context) => {
  const [project, [a, b, c, d]] = await fileOf(context, '  size = 1\nx-y\n  }\n}\n')
  await project.refused('ANCHOR_TEXT_MISMATCH', 'edit', {
    file_path: 'a',
    edits: [{ delete: `${c}|}` }],
  })
  await project.edit('a', { replace: `${a}|size = 1`, text: 'A' }, { delete: `${b}|x-y-${d}|}` })
  assert.equal(project.text('a'), 'A\n')
})

test('a reversed range is swapped with a notice', async (context) => {
  const [project, [a, b]] = await fileOf(context, '1\n2\n3\n')
  assert.match((await project.edit('a', { delete: `${b}-${a}` })).text, /backwards/)
  assert.equal(project.text('a'), '3\n')
})

const SHAPES = {
  'a JSON string': (item) => ({ edits: JSON.stringify([item]) }),
  'a JSON string with raw newlines': (item) => ({
    edits: JSON.stringify([item]).replace('\\n', '\n'),
  }),
  'one object': (item) => ({ edits: item }),
  'a list of JSON strings': (item) => ({ edits: [JSON.stringify(item)] }),
  'fields at the top': (item) => item,
  'nulls and empty fields': (item) => ({
    edits: [{ ...item, end: null, after: '', indent: 0, replace_all: false }],
    old_string: '',
    new_string: null,
  }),
  'text as a list of lines': (item) => ({ edits: [{ ...item, text: item.text.split('\n') }] }),
}
for (const [name, shape] of Object.entries(SHAPES)) {
  test(`edits as ${name}`, async (context) => {
    const [project, [a]] = await fileOf(context, '1\n')
    await project.ok('edit', { path: 'a', ...shape({ replace: a, text: 'say("a, b")\n  y' }) })
    assert.equal(project.text('a'), 'say("a, b")\n  y\n')
  })
}

test('JSON that was cut short, or whose repair would alter the text, is refused', async (context) => {
  const [project, [a]] = await fileOf(context, '1\n')
  for (const rest of ['if (x) {\n}', '/\\d+/"}]', `'it\\'s'"}]`])
    await project.refused('BAD_ARGUMENTS', 'edit', {
      file_path: 'a',
      edits: `[{"replace":"${a}","text":"${rest}`,
    })
})

test('numbers and flags as strings are mended, and text that looks like JSON stays text', async (context) => {
  const project = await scratch(context, { a: numberedLines(50) })
  assert.equal((await project.anchors('a', { limit: '30', offset: null })).length, 30)
  await project.ok('edit', {
    file_path: 'a',
    old_string: 'line',
    new_string: 'row',
    replace_all: 'true',
  })
  assert.equal(project.text('a'), numberedLines(50, 'row'))
  for (const content of ['["x"]', 'a\\nb', '"quoted"']) {
    await project.ok('write', { file_path: 'b', content })
    assert.equal(project.text('b'), content)
  }
})

test('a path sent as a link is unlinked with a notice, but a real name is literal', async (context) => {
  const project = await scratch(context, { 'todo.md': 'x\n', 'pages/[slug].ts': 'y\n' })
  assert.match(
    (await project.ok('read', { file_path: '[todo.md](http://todo.md)' })).text,
    /^todo\.md:1[^]*Took the link/,
  )
  assert.deepEqual((await project.ok('read', { file_path: 'pages/[slug].ts' })).value.lines, ['y'])
})

test('a stray field, an unknown field and missing text are refused by name', async (context) => {
  const [project, [a]] = await fileOf(context, '1\n')
  const refusal = async (item) =>
    (await project.refused('BAD_ARGUMENTS', 'edit', { file_path: 'a', edits: [item] })).text
  assert.match(await refusal({ delete: a, text: 'x' }), /`text` cannot go with delete/)
  assert.match(
    await refusal({ replace: a, text: 'x', end: a }),
    /`edits\[0\]\.end` is not a known field/,
  )
  assert.match(await refusal({ replace: a }), /`replace` needs `text`/)
  assert.match(
    (await project.refused('BAD_ARGUMENTS', 'write', { file_path: 'a' })).text,
    /`content` is missing/,
  )
})

test('an elision is written and warned of', async (context) => {
  const [project, anchors] = await fileOf(context, numberedLines(40))
  assert.match(
    (
      await project.edit('a', {
        replace: `${anchors[0]}-${anchors[39]}`,
        text: '// rest as before',
      })
    ).text,
    /in place of 40 lines/,
  )
})

test('a no-op writes nothing, leaves nothing to undo, and is refused when it keeps coming', async (context) => {
  const [project, [a]] = await fileOf(context, 'n = 1\n')
  const call = { file_path: 'a', edits: [{ replace: a, text: 'n = 1' }] }
  for (let time = 0; time < 2; time++)
    assert.match((await project.ok('edit', call)).text, /^Nothing changed/)
  await project.refused('NO_CHANGE', 'edit', call)
  await project.refused('NOTHING_TO_UNDO', 'undo_last_edit')
})

test('a loose quote keeps the tab and the curly mark, and says that it was loose', async (context) => {
  const [project] = await fileOf(context, 'all:\n\tcc main.c\nit’s late\n')
  assert.match(
    (
      await project.edit(
        'a',
        { old_string: '    cc main.c', new_string: '    cc app.c' },
        { old_string: "it's late", new_string: "it's early" },
      )
    ).text,
    /loosely/,
  )
  assert.equal(project.text('a'), 'all:\n\tcc app.c\nit’s early\n')
  await project.refused('NO_MATCH', 'edit', {
    file_path: 'a',
    old_string: '    cc app.c',
    new_string: '    cc app.c\n    strip app',
  })
})

test('a notebook gets a one-line change, and a warning if its JSON breaks', async (context) => {
  const notebook = '{\n "cells": [ {"source": [\n  "x = 1\\n",\n  "y = 2"\n ]} ]\n}'
  const [project, anchors] = await fileOf(context, notebook, 'a.ipynb')
  assert.equal(
    (await project.edit('a.ipynb', { replace: anchors[3], text: '  "y = 3"' })).value.notes,
    undefined,
  )
  assert.equal(project.text('a.ipynb'), notebook.replace('y = 2', 'y = 3'))
  assert.match(
    (
      await project.edit('a.ipynb', { replace: anchors[2], text: '  "x = 1\\n"' })
    ).value.notes.join(),
    /JSON|syntax/i,
  )
})

test('a writing tool refuses an unknown argument, unless it is harmless', async (context) => {
  const [project] = await fileOf(context, '1\n')
  await project.refused('BAD_ARGUMENTS', 'write', { file_path: 'a', content: 'x', append: true })
  await project.refused('BAD_ARGUMENTS', 'write', {
    file_path: 'a',
    content: 'x',
    overwrite: false,
  })
  await project.refused('BAD_ARGUMENTS', 'undo_last_edit', { confirm: false })
  const rewrite = { pattern: '1', rewrite: '2', path: '.', skip: 'gen/**' }
  await project.refused('BAD_ARGUMENTS', 'ast_edit', rewrite)
  await project.ok('write', {
    file_path: 'a',
    content: 'x',
    description: 'Rewrite a',
    encoding: 'utf-8',
    append: false,
  })
})

test("a range may end at the end of the file, and may stand for an insert's anchor", async (context) => {
  const [project, [a, b, c]] = await fileOf(context, '1\n2\n3\n4\n')
  assert.match(
    (await project.refused('BAD_ARGUMENTS', 'edit', { file_path: 'a', delete: `${a},${c}` })).text,
    /neither one anchor nor one range/,
  )
  await project.edit('a', { after: `${a}-${b}`, text: 'x' }, { delete: `${c}-$` })
  assert.equal(project.text('a'), '1\n2\nx\n')
})

test('a name that only looks like one on disk is refused with the cause', async (context) => {
  const project = await scratch(context, { ['résumés/a'.normalize('NFD')]: 'one\n' })
  const { text } = await project.refused('NOT_FOUND', 'read', {
    file_path: 'résumés/a'.normalize('NFC'),
  })
  await project.ok('read', { file_path: `${JSON.parse(/Use (".*")/.exec(text)[1])}/a` })
  assert.match(
    (await project.refused('NOT_FOUND', 'read', { file_path: 'café' })).text,
    /does not exist/,
  )
  writeFileSync(Buffer.from(project.path('café'), 'latin1'), 'needle\n')
  assert.match((await project.ok('grep', { pattern: 'needle' })).text, /name that is not UTF-8/)
})
