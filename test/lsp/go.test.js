// The real gopls. It publishes its diagnostics, and never looks at the disk unless it is told to.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { scratch } from '../support/scratch.js'
import { hitsOf, PATIENT, problemsOf, useServer } from './support.js'

const skip = useServer('gopls', 'version')
process.env.GOPROXY = 'off'

const FILES = {
  'go.mod': 'module demo\n\ngo 1.21\n',
  'main.go':
    'package main\n\nimport "demo/shapes"\n\nfunc main() { println("😀", shapes.Area(2)) }\n',
  'shapes/area.go': 'package shapes\r\n\r\nfunc Area(side int) int { return side*side }\r\n',
  'shapes/unit.go': 'package shapes\n\nvar Unit = Area(1)\n',
}

test('gopls', { skip }, async (context) => {
  const project = await scratch(context, FILES, PATIENT)
  const lsp = (operation, more) =>
    project.ok('lsp', { operation, file_path: 'shapes/area.go', ...more })

  await context.test('references, and a rename with its undo', async () => {
    const before = project.tree()
    assert.deepEqual(hitsOf(await lsp('references', { symbol: 'Area' })), [
      'main.go:5',
      'shapes/area.go:3',
      'shapes/unit.go:3',
    ])
    assert.deepEqual(problemsOf(await lsp('rename', { symbol: 'Area', new_name: 'Size' })), [])
    for (const name of Object.keys(FILES))
      assert.equal(project.text(name), FILES[name].replace('Area', 'Size'))
    await project.ok('undo_last_edit')
    assert.deepEqual(project.tree(), before)
  })

  await context.test(
    'a change reports what it breaks in its package and in those that import it',
    async () => {
      await project.restart()
      assert.equal((await lsp('diagnostics')).text, 'No errors or warnings.')
      const result = await project.edit('shapes/area.go', {
        old_string: 'side int',
        new_string: 'side, _ int',
      })
      assert.deepEqual(problemsOf(result).toSorted(), ['main.go:5 error', 'shapes/unit.go:3 error'])
      assert.deepEqual(hitsOf(await lsp('diagnostics', { file_path: 'main.go' })), ['main.go:5'])
      assert.deepEqual(problemsOf(await project.ok('undo_last_edit')), [])
    },
  )

  await context.test('format keeps the line endings', async () => {
    await lsp('format')
    assert.equal(project.text('shapes/area.go'), FILES['shapes/area.go'].replace('*', ' * '))
  })

  await context.test('a package is renamed with its folder', async () => {
    const result = await lsp('rename', { at: 1, symbol: 'shapes', new_name: 'forms' })
    assert.deepEqual(problemsOf(result), [])
    for (const name of ['main.go', 'shapes/unit.go'])
      assert.equal(
        project.text(name.replace('shapes', 'forms')),
        FILES[name].replaceAll('shapes', 'forms'),
      )
  })
})
