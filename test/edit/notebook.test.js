import assert from 'node:assert/strict'
import { test } from 'node:test'
import { anchorOf, rowsIn } from '../support/rows.js'
import { scratch } from '../support/scratch.js'

const code = (id, source, outputs = []) => ({
  cell_type: 'code',
  execution_count: 1,
  id,
  metadata: { tags: [id] },
  outputs,
  source,
})
const TITLE = { cell_type: 'markdown', id: 't', metadata: {}, source: ['# Café\n', '"Hi"'] }
const COUNT = code(
  'a',
  ['x = 1\n', 'print(x)'],
  [
    { output_type: 'stream', name: 'stdout', text: Array.from({ length: 50 }, (_, n) => `${n}\n`) },
    { output_type: 'display_data', data: { 'image/png': 'A'.repeat(9000), 'text/plain': ['fig'] } },
    { output_type: 'error', ename: 'KeyError', evalue: '\u001b[31my\u001b[0m', traceback: [] },
  ],
)
const LAST = code('b', ['# %%\n', 'y = 2\n'])
const CELLS = [TITLE, COUNT, LAST]

const notebook = (cells) => ({ cells, metadata: { scale: 'ONE' }, nbformat: 4, nbformat_minor: 5 })
/** `1.0` is what a parse and a new serialisation would not give back. */
const json = (cells, indent) =>
  JSON.stringify(notebook(cells), undefined, indent).replace('"ONE"', '1.0')
const jupyter = (cells) => `${json(cells, 1)}\n`

/** Ways in which notebooks are really saved. */
const STYLES = {
  jupyter,
  'CRLF and a BOM': (cells) => `\uFEFF${json(cells, 2).replaceAll('\n', '\r\n')}`,
  'one line': (cells) => json(cells),
  'escaped accents': (cells) => jupyter(cells).replaceAll('é', '\\u00e9'),
}

async function opened(context, text = jupyter(CELLS)) {
  const project = await scratch(context, { 'n.ipynb': text })
  return { project, shown: await project.ok('read', { file_path: 'n.ipynb' }) }
}

test('shows cells as rows, with clipped outputs that have no anchors', async (context) => {
  const { shown } = await opened(context)
  assert.deepEqual(
    shown.text
      .replace(/^\w+\|/gm, '|')
      .split('\n')
      .slice(1),
    [
      ['|# %% [markdown]', '|# Café', '|"Hi"', '|# %% [code]', '|x = 1', '|print(x)'],
      ['> 0', '> 1', '> 2', '> 3', '> (46 more lines)', '> (image/png)', '> KeyError: y'],
      ['|# %% [code]', '|# %%', '|y = 2', '|'],
    ].flat(),
  )
})

for (const [style, save] of Object.entries(STYLES)) {
  test(`${style}: edits, moves, deletes and adds cells, keeps all other bytes, and undoes it`, async (context) => {
    const { project, shown } = await opened(context, save(CELLS))
    const at = (line, index) => anchorOf(shown, line, index)
    const edit = async (item, cells) => {
      const result = await project.edit('n.ipynb', item)
      const id = /"id": ?"([0-9a-f]{8})"/.exec(project.text('n.ipynb'))?.[1]
      assert.equal(project.text('n.ipynb'), save(cells).replace('NEW', id))
      return result
    }

    const title = { ...TITLE, source: ['# Café\n', '"Hi"\n', 'a\\b\t"c"'] }
    const added = await edit({ after: at('"Hi"'), text: 'a\\b\t"c"' }, [title, COUNT, LAST])
    assert.ok(anchorOf(added, 'a\\b\t"c"'), 'the result shows rows of the cell')
    const count = { ...COUNT, source: ['x = "1"\n', 'print(x)'] }
    await edit({ old_string: 'x = 1', new_string: 'x = "1"' }, [title, count, LAST])
    await edit({ move: `${at('# %% [code]')}-${at('print(x)')}`, after: '$' }, [title, LAST, count])
    await edit({ delete: `${at('# %% [code]', 1)}-${at('')}` }, [title, count])
    const fresh = { ...code('NEW', ['z = 3\n', 'z']), execution_count: null, metadata: {} }
    await edit({ before: at('# %% [markdown]'), text: '# %% [code]\nz = 3\nz' }, [
      fresh,
      title,
      count,
    ])

    for (let step = 0; step < 5; step++) await project.ok('undo_last_edit', {})
    assert.equal(project.text('n.ipynb'), save(CELLS))
  })
}

test('a source that is one string stays one', async (context) => {
  const { project, shown } = await opened(context, jupyter([code('a', 'a = 1\r\nb = 2')]))
  await project.edit('n.ipynb', { after: anchorOf(shown, 'b = 2'), text: 'c = 3' })
  assert.equal(project.text('n.ipynb'), jupyter([code('a', 'a = 1\r\nb = 2\r\nc = 3')]))
})

test('a notebook can lose all its cells, and get a first one', async (context) => {
  const { project, shown } = await opened(context)
  const rows = rowsIn(shown.text)
  const { text } = await project.edit('n.ipynb', {
    delete: `${rows[0].anchor}-${rows.at(-1).anchor}`,
  })
  assert.match(text, /3 cells of n\.ipynb went/)
  assert.equal(project.text('n.ipynb'), jupyter([]))
  const edits = [{ after: '$', text: 'x = 1' }]
  await project.refused('BAD_ARGUMENTS', 'edit', { file_path: 'n.ipynb', edits })
  await project.edit('n.ipynb', { after: '$', text: '# %% [markdown]\n' })
  assert.deepEqual(JSON.parse(project.text('n.ipynb')).cells[0].source, [])
})

test('anchors outlive a new run of the notebook, but not a change to their line', async (context) => {
  const { project, shown } = await opened(context)
  const rerun = code('a', ['x = 5\n', 'print(x)'])
  project.put('n.ipynb', jupyter([TITLE, rerun, LAST]))
  const edits = [{ replace: anchorOf(shown, 'x = 1'), text: 'x = 2' }]
  const { text } = await project.refused('ANCHOR_STALE', 'edit', { file_path: 'n.ipynb', edits })
  assert.match(text, /\|x = 5\n/)
  await project.edit('n.ipynb', { replace: anchorOf(shown, 'print(x)'), text: 'x' })
  assert.equal(project.text('n.ipynb'), jupyter([TITLE, code('a', ['x = 5\n', 'x']), LAST]))
})

test('its JSON is read with raw, and edited by those anchors or by those of grep', async (context) => {
  const { project, shown } = await opened(context)
  const raw = await project.ok('read', { file_path: 'n.ipynb', raw: true })
  const scale = { replace: anchorOf(raw, '  "scale": 1.0'), text: '  "scale": 2' }
  const both = [scale, { delete: anchorOf(shown, 'x = 1') }]
  await project.refused('OVERLAP', 'edit', { file_path: 'n.ipynb', edits: both })
  await project.edit('n.ipynb', scale, {
    old_string: '"nbformat_minor": 5',
    new_string: '"nbformat_minor": 4',
  })
  const other = project.as('other')
  const [hit] = rowsIn((await other.ok('grep', { pattern: 'print', path: 'n.ipynb' })).text)
  await other.edit('n.ipynb', { replace: hit.anchor, text: '    "x"' })
  const { cells, metadata, nbformat_minor } = JSON.parse(project.text('n.ipynb'))
  assert.deepEqual([cells[1].source[1], metadata.scale, nbformat_minor], ['x', 2, 4])
})

test('having read the cells does not allow a write over the outputs', async (context) => {
  const { project } = await opened(context)
  await project.refused('NOT_READ', 'write', { file_path: 'n.ipynb', content: jupyter([]) })
})

test('lines move from a cell to a source file', async (context) => {
  const { project, shown } = await opened(context)
  project.put('a.py', 'import os\n')
  await project.anchors('a.py')
  await project.edit('a.py', { move: anchorOf(shown, 'x = 1'), from_path: 'n.ipynb', after: '$' })
  assert.equal(project.text('a.py'), 'import os\nx = 1\n')
  assert.equal(project.text('n.ipynb'), jupyter([TITLE, { ...COUNT, source: ['print(x)'] }, LAST]))
})

test('a window, an outline, and a notebook that is not valid', async (context) => {
  const { project } = await opened(context)
  const part = await project.ok('read', { file_path: 'n.ipynb', offset: 5, limit: 1 })
  assert.match(part.text, /\n\w+\|x = 1\n\(More: offset 6\)$/)
  const outline = await project.ok('read', { file_path: 'n.ipynb', outline: true })
  assert.match(outline.text, /\n:4-6\n\w+\|# %% \[code\]\n\w+\|x = 1\n:7-10\n/)
  project.put('n.ipynb', '<<<<<<< HEAD\n{}\n')
  const { text } = await project.ok('read', { file_path: 'n.ipynb' })
  assert.match(text, /\|<<<<<<< HEAD\n.*\nNote: It is not a valid notebook/)
})

test('a cell keeps its outputs in another notebook, and its metadata with another type', async (context) => {
  const { project, shown } = await opened(context)
  project.put('m.ipynb', jupyter([TITLE]))
  const cellsOf = (name) => JSON.parse(project.text(name)).cells
  const [first, second] = rowsIn(shown.text).filter(({ line }) => line === '# %% [code]')
  const { text } = await project.edit(
    'n.ipynb',
    { move: `${first.anchor}-${anchorOf(shown, 'print(x)')}`, to: 'm.ipynb' },
    { replace: second.anchor, text: '# %% [markdown]' },
  )
  assert.deepEqual({ ...cellsOf('m.ipynb')[1], id: 'a' }, COUNT)
  const { metadata, source } = LAST
  assert.deepEqual(
    { ...cellsOf('n.ipynb')[1], id: 'b' },
    { cell_type: 'markdown', id: 'b', metadata, source },
  )
  assert.match(text, /1 cell of n\.ipynb went/)
})
