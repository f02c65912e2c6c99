// The real rust-analyzer, with the real cargo.
import assert from 'node:assert/strict'
import { existsSync } from 'node:fs'
import { test } from 'node:test'
import { scratch } from '../support/scratch.js'
import { hitsOf, PATIENT, problemsOf, useServer } from './support.js'

const skip = useServer('rust-analyzer', '--version')
process.env.CARGO_NET_OFFLINE = 'true'

const MAIN = `mod util;
struct Point { x: i32 }
fn main() {
    let s = String::new();
    drop(s);
    let x = util::one() + util::deep::two();
    let p = Point { x };
    let y = p.x;
    let Point { mut x } = Point { x: y };
    x += 1;
    let unused = x;
}
`
const FILES = {
  'Cargo.toml': '[package]\nname = "demo"\nversion = "0.1.0"\nedition = "2021"\n',
  '.gitignore': 'target\n',
  'src/main.rs': MAIN,
  'src/util.rs': 'pub mod deep;\r\npub fn one() -> i32 { 1 }\r\n',
  'src/util/deep.rs': 'pub fn two() -> i32 { crate::util::one() + 1 }\n',
  'src/stray.rs': 'fn f() -> i32 { "" }\n',
}

test('rust-analyzer', { skip }, async (context) => {
  const project = await scratch(context, FILES, PATIENT)
  const lsp = (operation, more) =>
    project.ok('lsp', { operation, file_path: 'src/main.rs', ...more })

  await context.test(
    'an error that only the compiler finds is reported, by the first call too',
    async () => {
      project.put('src/main.rs', MAIN.replace('drop(s);', 'drop(s); drop(s);'))
      assert.match((await lsp('diagnostics')).text, /^Line 5, error: use of moved value/m)
      assert.match(
        (await lsp('diagnostics', { file_path: 'src/util.rs' })).text,
        /^Nothing found, but .* errors in src\/main\.rs/,
      )
      project.put('src/main.rs', MAIN)
      assert.deepEqual(hitsOf(await lsp('diagnostics')), ['src/main.rs:11'])
      assert.equal(
        (await lsp('diagnostics', { file_path: 'src/util.rs' })).text,
        'No errors or warnings.',
      )
    },
  )

  await context.test('a change reports it, without the old warning', async () => {
    const result = await project.edit('src/main.rs', {
      old_string: 'drop(s);',
      new_string: 'drop(s);\n    drop(s);',
    })
    assert.deepEqual(problemsOf(result), ['src/main.rs:6 error'])
    assert.deepEqual(problemsOf(await project.ok('undo_last_edit')), [])
  })

  await context.test('errors in other files are reported, each once', async () => {
    await project.anchors('src/util.rs')
    const result = await project.edit('src/util.rs', {
      old_string: 'one()',
      new_string: 'one(_: u8)',
    })
    assert.deepEqual(problemsOf(result).toSorted(), [
      'src/main.rs:6 error',
      'src/util/deep.rs:1 error',
    ])
    await project.ok('undo_last_edit')
  })

  await context.test('a file that is in no crate is not called clean', async () => {
    const given = { operation: 'diagnostics', file_path: 'src/stray.rs' }
    assert.match((await project.call('lsp', given)).text, /does not check src\/stray\.rs/)
  })

  await context.test('it is checked by the change that makes it part of the crate', async () => {
    await project.anchors('src/stray.rs')
    const comment = { file_path: 'src/stray.rs', after: '$', text: '// A comment' }
    const alone = await project.ok('edit', { edits: [comment] })
    assert.deepEqual(alone.value.unchecked, ['src/stray.rs'])
    const link = { file_path: 'src/main.rs', after: '$', text: 'mod stray;' }
    const linked = await project.ok('edit', { edits: [comment, link] })
    assert.deepEqual(
      [problemsOf(linked), linked.value.unchecked],
      [['src/stray.rs:1 error'], undefined],
    )
    await project.ok('undo_last_edit')
  })

  await context.test('a shorthand field is spelled out, or made, as the rename needs', async () => {
    const cases = [
      [2, 'x', 'y', ['Point { y: x }', 'Point { y: mut x } = Point { y }']],
      [6, 'x', 'z', ['Point { x: z }']],
      [10, 'x', 'z', ['Point { x: mut z }']],
    ]
    for (const [at, symbol, new_name, parts] of cases) {
      await lsp('rename', { at, symbol, new_name })
      for (const part of parts)
        assert.ok(project.text('src/main.rs').includes(part), project.text('src/main.rs'))
      await project.ok('undo_last_edit')
    }
  })

  await context.test(
    'a module is renamed with its file and its folder, and one undo takes it back',
    async () => {
      const result = await lsp('rename', { at: 1, symbol: 'util', new_name: 'tools' })
      assert.deepEqual(
        problemsOf(result).filter((problem) => problem.endsWith('error')),
        [],
      )
      const names = ['src/main.rs', 'src/util.rs', 'src/util/deep.rs']
      for (const name of names)
        assert.equal(
          project.text(name.replace('util', 'tools')),
          FILES[name].replaceAll('util', 'tools'),
        )
      assert.ok(!existsSync(project.path('src/util')))
      await project.ok('undo_last_edit')
      for (const name of names) assert.equal(project.text(name), FILES[name])
      // Cargo may be writing in `target` meanwhile, so only the sources are compared.
      const sources = () => [...names, 'src/stray.rs'].map(project.text)
      const before = sources()
      const refusal = await project.call('lsp', {
        operation: 'rename',
        file_path: 'src/main.rs',
        at: 1,
        symbol: 'util',
        new_name: 'stray',
      })
      assert.equal(refusal.code, 'ALREADY_EXISTS')
      assert.deepEqual(sources(), before)
    },
  )

  await context.test("renaming a module's file changes the paths that name it", async () => {
    await project.ok('edit', { edits: [{ rename: 'src/util/deep.rs', to: 'src/util/low.rs' }] })
    for (const name of ['src/main.rs', 'src/util.rs'])
      assert.equal(project.text(name), FILES[name].replace('deep', 'low'))
  })

  await context.test('where cargo cannot run, no file is called clean', async () => {
    project.put('Cargo.toml', `${FILES['Cargo.toml']}[dependencies]\ngone = { path = "gone" }\n`)
    const { text } = await project.call('lsp', {
      operation: 'diagnostics',
      file_path: 'src/util.rs',
    })
    assert.match(text, /The compiler did not run.*`gone`|does not check/)
  })
})
