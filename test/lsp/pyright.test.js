// The real pyright. Just after its start it answers from the open files alone, and reports no progress.
import assert from 'node:assert/strict'
import { chmodSync, existsSync, rmSync } from 'node:fs'
import { test } from 'node:test'
import { anchorOf } from '../support/rows.js'
import { scratch } from '../support/scratch.js'
import { hitsOf, pathWithServers, PATIENT, problemsOf } from './support.js'

process.env.PATH = pathWithServers()

const USER = "\ufefffrom shapes import area\r\nprint('😀𝒳', area(2), area(3))\r\n"
const users = Array.from({ length: 12 }, (_, index) => `part${index}/user.py`)
const FILES = {
  'shapes.py':
    "SIGN = '😀'\r\ndef area(side: int) -> int:\r\n    local = side\r\n    return local * side\r\nclass Box:\r\n    def open(self): ...\r\n",
  '.gitignore': 'generated.py\n',
  'generated.py': USER,
  ...Object.fromEntries(users.map((name) => [name, USER])),
  ...Object.fromEntries(
    Array.from({ length: 300 }, (_, index) => [`filler${index % 30}/f${index}.py`, 'x = 1\n']),
  ),
}

test('pyright', async (context) => {
  const project = await scratch(context, FILES, PATIENT)
  const lsp = (operation, more) => project.ok('lsp', { operation, ...more })

  await context.test(
    'a rename as the very first call is complete, also in a file that git ignores',
    async () => {
      const before = project.tree()
      await lsp('rename', { file_path: users[0], at: 2, symbol: 'area', new_name: 'surface' })
      for (const name of ['shapes.py', 'generated.py', ...users])
        assert.equal(project.text(name), FILES[name].replaceAll('area', 'surface'))
      await project.ok('undo_last_edit')
      assert.deepEqual(project.tree(), before)
    },
  )

  await context.test('references, definition, hover and symbols', async () => {
    assert.equal(
      (await lsp('references', { file_path: 'shapes.py', symbol: 'area' })).value.total,
      13 * 3 + 1,
    )
    assert.deepEqual(
      hitsOf(await lsp('definition', { file_path: users[1], at: 2, symbol: 'area#2' })),
      ['shapes.py:2'],
    )
    assert.match(
      (await lsp('hover', { file_path: users[1], at: 2, symbol: 'area' })).text,
      /def area\(side: int\) -> int/,
    )
    assert.deepEqual((await lsp('symbols', { file_path: 'shapes.py' })).value.places[0].labels, [
      'SIGN',
      'area',
      'Box',
      'open',
    ])
    assert.deepEqual(hitsOf(await lsp('symbols', { symbol: 'Box' })), ['shapes.py:5'])
    for (const file_path of [undefined, 'shapes.py'])
      assert.deepEqual(hitsOf(await lsp('symbols', { file_path, symbol: 'Box.open()' })), [
        'shapes.py:6',
      ])
  })

  await context.test('what it does not offer is said so', async () => {
    assert.match(
      (await project.refused('UNSUPPORTED', 'lsp', { operation: 'format', file_path: 'shapes.py' }))
        .text,
      /The python server does not offer format/,
    )
  })

  await context.test(
    'diagnostics follow a module that someone else changes, and a deleted file leaves the references',
    async () => {
      project.put('main.py', "from extra import size\r\nprint('😀', size + 1)\r\n")
      project.put('extra.py', 'size = 1\n')
      assert.equal(
        (await lsp('diagnostics', { file_path: 'main.py' })).text,
        'No errors or warnings.',
      )
      project.put('extra.py', "size = 'large'\n")
      assert.match(
        (await lsp('diagnostics', { file_path: 'main.py' })).text,
        /^Line 2, error: Operator "\+" not supported/m,
      )
      rmSync(project.path('part3'), { recursive: true })
      assert.equal(
        (await lsp('references', { file_path: 'shapes.py', symbol: 'area' })).value.total,
        12 * 3 + 1,
      )
    },
  )

  await context.test('a write reports its new errors', async () => {
    const { text } = await project.ok('write', {
      file_path: 'fresh.py',
      content: "from shapes import area\r\narea('😀')\r\n",
    })
    assert.match(
      text,
      /New since this change:\nfresh\.py:2\n\w+\|area\('😀'\)\nLine 2, error: Argument of type/,
    )
  })

  await context.test('a decorator may be named with its @', async () => {
    project.put('decorated.py', 'def wrap(f): return f\n@wrap\ndef g(): ...\n')
    assert.deepEqual(
      hitsOf(await lsp('references', { file_path: 'decorated.py', symbol: '@wrap' })),
      ['decorated.py:1', 'decorated.py:2'],
    )
  })

  await context.test('a file in another encoding stops a rename until that is named', async () => {
    const legacy = (name) =>
      Buffer.from(`from shapes import ${name}\nprint('é', ${name})\n`, 'latin1')
    project.put('legacy.py', legacy('Box'))
    const given = { operation: 'rename', file_path: 'shapes.py', symbol: 'Box', new_name: 'Crate' }
    assert.match((await project.refused('ENCODING', 'lsp', given)).text, /legacy\.py.*`encoding`/)
    await project.ok('read', { file_path: 'legacy.py', encoding: 'latin1' })
    await project.ok('lsp', given)
    assert.deepEqual(project.bytes('legacy.py'), legacy('Crate'))
  })
})

test('references that pyright leaves out of a rename are shown, ready to edit', async (context) => {
  const files = {
    'pyrightconfig.json': '{ "include": ["src"] }',
    'src/shapes.py': 'def area(): ...\n',
    'tests/check.py': 'from src.shapes import area\n',
    'tests/other.py': 'area = 1\n',
  }
  const project = await scratch(context, files, PATIENT)
  const result = await project.ok('lsp', {
    operation: 'rename',
    file_path: 'src/shapes.py',
    symbol: 'area',
    new_name: 'size',
  })
  assert.match(
    result.text,
    /did not rename these references.*\ntests\/check\.py:1\n.*\nNote: The word area is still in tests\/other\.py\./,
  )
  await project.edit('tests/check.py', {
    replace: anchorOf(result, 'from src.shapes import area'),
    text: 'from src.shapes import size',
  })
})

test("pyright sees the project's virtual environment, and runs nothing of it", async (context) => {
  const layouts = [
    ['.venv', {}],
    ['backend/env', { 'pyproject.toml': '[tool.pyright]\n' }],
    ['.venv', { 'backend/pyproject.toml': '[project]\nname = "x"\n' }],
  ]
  for (const [venv, more] of layouts) {
    const site = `${venv}/lib/python3.11/site-packages`
    const project = await scratch(
      context,
      {
        [`${venv}/pyvenv.cfg`]: 'home = /usr/bin\r\n',
        [`${site}/installed/__init__.py`]: 'def size() -> int: ...\n',
        'libs/editable.py': '',
        'backend/app.py':
          'import editable, json\nfrom installed import size\nimport later\nsize(1)\n',
        ...more,
      },
      PATIENT,
    )
    const code = `import os; os.mkdir(${JSON.stringify(project.path('ran'))})\n`
    project.put(`${site}/local.pth`, `${project.path('libs')}\n${code}`)
    project.put(`${site}/sitecustomize.py`, code)
    project.put(`${venv}/bin/python`, `#!/bin/sh\nmkdir '${project.path('ran')}'\n`)
    chmodSync(project.path(`${venv}/bin/python`), 0o755)
    const errors = async () =>
      hitsOf(await project.ok('lsp', { operation: 'diagnostics', file_path: 'backend/app.py' }))
    assert.deepEqual(await errors(), ['backend/app.py:3', 'backend/app.py:4'])
    project.put(`${site}/later.py`, '')
    assert.deepEqual(await errors(), ['backend/app.py:4'])
    assert.ok(!existsSync(project.path('ran')))
  }
})

test('pyright reports what a change or a deletion breaks in files that it was never asked about', async (context) => {
  const project = await scratch(
    context,
    {
      'pkg/shapes.py': 'def area(side): ...\n',
      'pkg/sizes.py': 'BIG = 1\n',
      'a.py': 'from pkg import (\n    shapes,\n)\nshapes.area(1)\nold()\n',
      'b.py': 'from pkg.sizes import BIG\nold()\n',
    },
    PATIENT,
  )
  await project.ok('lsp', { operation: 'diagnostics', file_path: 'pkg/shapes.py' })
  await project.anchors('pkg/shapes.py')
  assert.deepEqual(
    problemsOf(await project.edit('pkg/shapes.py', { old_string: 'side', new_string: 'a, b' })),
    ['a.py:4 error'],
  )
  const patch = '*** Begin Patch\n*** Delete File: pkg/sizes.py\n*** End Patch\n'
  assert.deepEqual(problemsOf(await project.ok('patch_apply', { patch })), ['b.py:1 error'])
})
