// Renaming files with `edit`: the imports that a server updates, and the places that are left.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { rowsIn } from '../support/rows.js'
import { scratch } from '../support/scratch.js'
import { hitsOf, pathWithServers, PATIENT, problemsOf } from './support.js'

process.env.PATH = pathWithServers()

const FILES = {
  'tsconfig.json': '{ "compilerOptions": { "lib": ["es5"], "types": [] } }',
  'src/greet.ts':
    "import { name } from './name'\nimport { mark } from './text'\nexport const greet = name + mark\n",
  'src/name.ts': "export const name = 'x'\n",
  'src/text/index.ts': "import { name } from '../name.js'\nexport const mark = name\n",
  'src/café.ts':
    "\ufeff/* 😀 */ import { greet } from './greet'\r\nimport { mark } from './text'\r\ngreet + mark",
  'README.md': 'We greet people.\nSee src/greet.ts.\n',
}
const rename = (project, ...pairs) =>
  project.ok('edit', { edits: pairs.map(([from, to]) => ({ rename: from, to })) })
const leftIn = ({ text }) =>
  rowsIn(text.split('name the old path:')[1]?.split('Note:')[0] ?? '').map(({ line }) => line)

test('the TypeScript server is started, and updates the imports in the same change', async (context) => {
  const project = await scratch(context, FILES, PATIENT)
  const before = project.tree()

  await context.test('of files that import each other and move together', async () => {
    const result = await rename(
      project,
      ['src/greet.ts', 'lib/hello.ts'],
      ['src/name.ts', 'lib/deep/name.ts'],
    )
    assert.equal(
      project.text('lib/hello.ts'),
      FILES['src/greet.ts'].replace('./name', './deep/name').replace('./text', '../src/text'),
    )
    assert.equal(
      project.text('src/café.ts'),
      FILES['src/café.ts'].replace('./greet', '../lib/hello'),
    )
    assert.deepEqual([leftIn(result), problemsOf(result)], [['See src/greet.ts.'], []])
    const references = await project.ok('lsp', {
      operation: 'references',
      file_path: 'lib/hello.ts',
      symbol: 'greet',
    })
    assert.deepEqual(hitsOf(references), ['lib/hello.ts:3', 'src/café.ts:1', 'src/café.ts:3'])
    assert.deepEqual(problemsOf(await project.ok('undo_last_edit')), [])
    assert.deepEqual(project.tree(), before)
  })

  await context.test('of a folder', async () => {
    const result = await rename(project, ['src/text', 'lib/words'])
    assert.equal(
      project.text('src/café.ts'),
      FILES['src/café.ts'].replace('./text', '../lib/words'),
    )
    assert.match(project.text('lib/words/index.ts'), /'\.\.\/\.\.\/src\/name\.js'/)
    assert.doesNotMatch(result.text, /Note/)
  })
})

test('with no server, the places that name the old path are listed', async (context) => {
  const project = await scratch(context, FILES, {
    lsp: { servers: { typescript: { command: [] } } },
  })
  assert.deepEqual(leftIn(await rename(project, ['src/greet.ts', 'lib/greet.ts'])), [
    'See src/greet.ts.',
    "/* 😀 */ import { greet } from './greet'",
    "import { name } from './name'",
    "import { mark } from './text'",
  ])
})

test('pyright gives no edits, so the imports are listed', async (context) => {
  const imports = ['from pkg import shapes', 'import pkg.shapes', 'from .shapes import area']
  const files = {
    'pkg/shapes.py': 'area = 1\n',
    'pkg/user.py': `${imports.join('\n')}\nprint('shapes')\n`,
  }
  const project = await scratch(context, files, PATIENT)
  assert.deepEqual(leftIn(await rename(project, ['pkg/shapes.py', 'pkg/forms.py'])), imports)
})
