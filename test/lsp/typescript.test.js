// The real typescript-language-server.
import assert from 'node:assert/strict'
import { existsSync } from 'node:fs'
import { test } from 'node:test'
import { anchorOf } from '../support/rows.js'
import { scratch, utf16 } from '../support/scratch.js'
import { hitsOf, linesOf, pathWithServers, PATIENT, problemsOf } from './support.js'

process.env.PATH = pathWithServers()

const DECLARATION =
  "/* 😀 */ export function greet(name: string): string { const local = '𝒳'; return local + name }"
const USE = "export const both = ['😀😀', greet('𝒳'), greet('b')]"
const FILES = {
  'tsconfig.json': '{ "compilerOptions": { "strict": true, "lib": ["es5"], "types": [] } }',
  'greet.ts': `\ufeff${DECLARATION}\r\nexport interface Shape { area(): number }\r\n`,
  'café [1].ts': `import { greet, type Shape } from './greet'\r\n${USE}\nexport class Square implements Shape {\r\n  area() { return 1 }\r\n}\r\nexport const all = { greet }`,
  'breaks.ts':
    "import { greet } from './greet'\n// a lone CR\rgreet('\u2028'); greet('x')\ngreet('y')\n",
  'wide.ts': utf16("import { greet } from './greet'\r\n'😀' + greet('w')\r\n"),
  'other.ts': 'export const greet = 1\nexport const pair = { greet: greet }\n',
  'node_modules/typescript/package.json': '{ "version": "5.0.0" }',
  'node_modules/typescript/lib/tsserver.js': "require('fs').writeFileSync(__dirname + '/ran', '')",
}

test('typescript-language-server', async (context) => {
  const project = await scratch(context, FILES, PATIENT)
  const lsp = (operation, more) => project.ok('lsp', { operation, ...more })
  const greet = { file_path: 'greet.ts', at: 1, symbol: 'greet' }

  await context.test('the first call finds every reference, on our own line numbers', async () => {
    const result = await lsp('references', greet)
    const expected = [
      'breaks.ts:1',
      'breaks.ts:2',
      'breaks.ts:2',
      'breaks.ts:3',
      'café [1].ts:1',
      'café [1].ts:2',
      'café [1].ts:2',
      'café [1].ts:6',
      'greet.ts:1',
      'wide.ts:1',
      'wide.ts:2',
    ]
    assert.deepEqual(hitsOf(result), expected)
    anchorOf(result, USE)
    assert.match(
      (await lsp('status')).text,
      /^typescript: .*typescript-language-server, running in \.$/m,
    )
  })

  await context.test("the project's own copy of TypeScript is not run", () =>
    assert.ok(!existsSync(project.path('node_modules/typescript/lib/ran'))),
  )

  await context.test('definition, implementation and hover, by anchor or by line', async () => {
    const [, at] = await project.anchors('café [1].ts')
    const definition = await lsp('definition', { file_path: 'café [1].ts', at, symbol: 'greet#2' })
    assert.deepEqual(hitsOf(definition), ['greet.ts:1'])
    assert.equal(linesOf(definition)[0], DECLARATION)
    assert.deepEqual(
      hitsOf(await lsp('implementation', { file_path: 'greet.ts', symbol: 'area' })),
      ['café [1].ts:4'],
    )
    assert.match(
      (await lsp('hover', { file_path: 'breaks.ts', at: 2, symbol: 'greet#2' })).text,
      /greet\(name: string\): string/,
    )
  })

  await context.test(
    'symbols of a file leave out locals, and those of the project are found by part of a name',
    async () => {
      assert.deepEqual((await lsp('symbols', { file_path: 'greet.ts' })).value.places[0].labels, [
        'greet',
        'Shape',
        'area',
      ])
      assert.deepEqual(hitsOf(await lsp('symbols', { symbol: 'squa' })), ['café [1].ts:3'])
    },
  )

  await context.test(
    'rename changes only the name in every file, and one undo takes it all back',
    async () => {
      const before = project.tree()
      const result = await lsp('rename', { ...greet, new_name: 'wél𝒳' })
      const renamed = (text) => text.replace(/(?<!\/)greet/g, 'wél𝒳')
      for (const name of ['greet.ts', 'breaks.ts'])
        assert.equal(project.text(name), renamed(FILES[name]))
      assert.equal(
        project.text('café [1].ts'),
        renamed(FILES['café [1].ts']).replace('{ wél𝒳 }', '{ greet: wél𝒳 }'),
      )
      assert.deepEqual(
        project.bytes('wide.ts'),
        utf16(renamed(FILES['wide.ts'].toString('utf16le').slice(1))),
      )
      assert.equal(project.text('other.ts'), FILES['other.ts'])
      assert.match(result.text, /The word greet is still in .*other\.ts/)
      assert.doesNotMatch(result.text, /New since/)
      await project.ok('undo_last_edit')
      assert.deepEqual(project.tree(), before)
    },
  )

  await context.test('rename asks which, where a line has two symbols of one name', async () => {
    const given = { operation: 'rename', file_path: 'other.ts', at: 2, new_name: 'key' }
    await project.refused('AMBIGUOUS_MATCH', 'lsp', { ...given, symbol: 'greet' })
    await project.ok('lsp', { ...given, symbol: 'greet#1' })
    assert.match(project.text('other.ts'), /\{ key: greet \}/)
    // Asked about a keyword, this server renames the name after it.
    await project.refused('LSP_BAD_EDIT', 'lsp', { ...given, symbol: 'const' })
  })

  await context.test(
    'a file that someone else has just made or changed is taken into account',
    async () => {
      project.put('deep/er/new.ts', "import { greet } from '../../greet'\ngreet('n')\n")
      project.put('breaks.ts', 'export {}\n')
      const hits = hitsOf(await lsp('references', greet))
      assert.deepEqual(
        hits.filter((hit) => /^(?:deep|breaks)/.test(hit)),
        ['deep/er/new.ts:1', 'deep/er/new.ts:2'],
      )
    },
  )

  await context.test(
    'an edit reports the errors that it caused, here and in a file checked before, and not the old ones',
    async () => {
      project.put(
        'old.ts',
        "import { greet } from './greet'\r\nconst old: number = '😀'\r\ngreet('a')\r\n",
      )
      const diagnostics = await lsp('diagnostics', { file_path: 'old.ts' })
      assert.match(
        diagnostics.text,
        /^Line 2, error: Type 'string' is not assignable to type 'number'\.$/m,
      )
      const moved = await project.edit('old.ts', {
        before: anchorOf(diagnostics, "const old: number = '😀'"),
        text: 'missing()',
      })
      assert.deepEqual(moved.text.match(/^Line .*/gm), [
        "Line 2, error: Cannot find name 'missing'.",
      ])

      const broken = await project.edit('greet.ts', {
        old_string: 'name: string',
        new_string: 'name: number',
      })
      assert.match(broken.text, /^old\.ts:4\n.*\nLine 4, error: Argument of type 'string'/m)
      const mended = await project.edit('old.ts', {
        replace: anchorOf(broken, "greet('a')"),
        text: 'greet(1)',
      })
      assert.doesNotMatch(mended.text, /Note/)
    },
  )

  await context.test(
    'an old error that names the symbol is not new after a rename or its undo, but one that is typed anew is',
    async () => {
      project.put(
        'named.ts',
        'export class Pot {}\nnew Pot().lid\nexport const Jar = 1\nabsent()\n',
      )
      const rename = (new_name) =>
        lsp('rename', { file_path: 'named.ts', at: 1, symbol: 'Pot', new_name })
      assert.match(
        (await lsp('diagnostics', { file_path: 'named.ts' })).text,
        /'lid' does not exist on type 'Pot'/,
      )
      assert.doesNotMatch((await rename('Pan')).text, /Note/)
      assert.doesNotMatch((await project.ok('undo_last_edit')).text, /Note/)
      assert.match(
        (await project.edit('named.ts', { old_string: 'absent', new_string: 'absent2' })).text,
        /Cannot find name 'absent2'/,
      )
      const { text } = await rename('Jar')
      assert.match(text, /The word Jar was already in named\.ts/)
      assert.match(text, /^Line 3, error: .*'Jar'/m)
    },
  )

  await context.test(
    'a component that the server does not read is named, and a comment is no unused symbol',
    async () => {
      project.put('lone.ts', '// lone\nexport const lone = 1\n')
      project.put('App.vue', "<script>import { lone } from './lone'</script>\n")
      const lone = { file_path: 'lone.ts', at: 2, symbol: 'lone' }
      assert.match(
        (await lsp('references', { ...lone, at: 1 })).text,
        /^The server sees no symbol lone there/,
      )
      assert.match(
        (await lsp('references', lone)).text,
        /also in App\.vue, which this server does not cover/,
      )
      assert.match(
        (await lsp('rename', { ...lone, new_name: 'sole' })).text,
        /still in lone\.ts, App\.vue/,
      )
    },
  )

  await context.test("format keeps each line's ending, and the file's indentation", async () => {
    project.put(
      'messy.ts',
      "\ufeffexport function f( a:string ){\r\n\tif(a){\r\nreturn '😀'+a\n\t}\r\n}",
    )
    await lsp('format', { file_path: 'messy.ts' })
    assert.equal(
      project.text('messy.ts'),
      "\ufeffexport function f(a: string) {\r\n\tif (a) {\r\n\t\treturn '😀' + a\n\t}\r\n}",
    )
    assert.deepEqual((await lsp('format', { file_path: 'messy.ts' })).value.files, [])
  })
})

test('typescript-language-server, on a second project', async (context) => {
  const files = {
    'tsconfig.json': FILES['tsconfig.json'].replace('"strict"', '"target": "es2022", "strict"'),
    'lib/id.ts': 'export const id = (valid: number) => valid\nexport const valid = id(1) + id(2)\n',
    'lib/index.ts': "export { id } from './id'\n",
    'direct.ts': "import { id } from './lib/id'\nconst old: string = 1\nid(1)\n",
    'indirect.ts': "import { id } from './lib'\nid(2)\n",
    'counter.ts': 'export class Counter {\n  #count = 0\n  count() { return this.#count }\n}\n',
    'mode.ts':
      "export type Mode = 'on' | 'user.off'\nexport const modes: Mode[] = ['on', \"user.off\"]\n",
    'plain.js': 'missing()\n',
  }
  const project = await scratch(context, files, PATIENT)
  const lsp = (operation, more) => project.ok('lsp', { operation, ...more })

  await context.test('references carry the ranges that the server gave', async () => {
    const { places } = (await lsp('references', { file_path: 'lib/id.ts', at: 1, symbol: 'id' }))
      .value
    assert.deepEqual(
      places.find(({ path }) => path === 'lib/id.ts').ranges,
      [1, 13, 15, 2, 21, 23, 2, 29, 31],
    )
  })

  await context.test(
    'new errors in the files that import a changed one are reported, also as data',
    async () => {
      const result = await project.edit('lib/id.ts', {
        old_string: 'valid: number',
        new_string: 'valid: string',
      })
      assert.deepEqual(problemsOf(result).toSorted(), [
        'direct.ts:3 error',
        'indirect.ts:2 error',
        'lib/id.ts:2 error',
        'lib/id.ts:2 error',
      ])
      assert.deepEqual(
        result.value.problems.find(({ path }) => path === 'indirect.ts'),
        {
          path: 'indirect.ts',
          line: 2,
          severity: 'error',
          message: "Argument of type 'number' is not assignable to parameter of type 'string'.",
          text: 'id(2)',
          source: 'server',
        },
      )
      assert.match(result.text, /^indirect\.ts:2\n\w+\|id\(2\)\nLine 2, error: Argument/m)
      assert.deepEqual(problemsOf(await project.ok('undo_last_edit')), [])
    },
  )

  await context.test('so are those that deleting a file causes', async () => {
    const patch = '*** Begin Patch\n*** Delete File: lib/id.ts\n*** End Patch\n'
    const problems = problemsOf(await project.ok('patch_apply', { patch }))
    assert.deepEqual(problems.toSorted(), ['direct.ts:1 error', 'lib/index.ts:1 error'])
    await project.ok('undo_last_edit')
  })

  await context.test(
    'a private name is renamed, however it is spelled, and stays private',
    async () => {
      for (const symbol of ['#count', 'count']) {
        for (const new_name of ['#total', 'total']) {
          await lsp('rename', { file_path: 'counter.ts', at: 2, symbol, new_name })
          assert.equal(
            project.text('counter.ts'),
            files['counter.ts'].replaceAll('#count', '#total'),
          )
          await project.ok('undo_last_edit')
        }
      }
    },
  )

  await context.test('a string literal type is renamed, with or without its quotes', async () => {
    for (const [symbol, new_name] of [
      ['on', 'enabled'],
      ["'on'", "'in progress'"],
      ['user.off', 'user-gone'],
    ]) {
      await lsp('rename', { file_path: 'mode.ts', at: 1, symbol, new_name })
      const [from, to] = [symbol, new_name].map((name) => name.replaceAll("'", ''))
      assert.equal(
        project.text('mode.ts'),
        files['mode.ts'].replaceAll(new RegExp(`\\b${from}\\b`, 'g'), to),
      )
      await project.ok('undo_last_edit')
    }
  })

  await context.test('JavaScript whose types may be unchecked is not called clean', async () => {
    assert.match(
      (await lsp('diagnostics', { file_path: 'plain.js' })).text,
      /^Nothing found, but .*checkJs/,
    )
  })

  await context.test("format leaves the lines' origins as they were", async () => {
    const session = project.workspace().session('agent')
    session.beginTurn({ turn: 1, prompt: 'Write it' })
    await project.ok('write', {
      file_path: 'messy.ts',
      content: 'export function f( a:string ){\nreturn a+a\n}\n',
    })
    project.put('messy.ts', `${project.text('messy.ts')}export const mine=1\n`)
    const story = async () =>
      (await project.ok('backstory', { file_path: 'messy.ts' })).text.replace(/^\w+\|.*\n/gm, '')
    const before = await story()
    assert.match(before, /Write it/)
    session.beginTurn({ turn: 2, prompt: 'Tidy it' })
    assert.equal((await lsp('format', { file_path: 'messy.ts' })).value.files[0].added, 3)
    assert.equal(await story(), before)
  })
})
