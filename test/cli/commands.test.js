import assert from 'node:assert/strict'
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import { DatabaseSync } from 'node:sqlite'
import { test } from 'node:test'
import manifest from '../../package.json' with { type: 'json' }
import { initRepository } from '../backstory/repository.js'
import { environmentFor, LINEWORK, linework } from '../support/cli.js'
import { IS_WINE } from '../support/platform.js'
import { anchorOf, rowsIn } from '../support/rows.js'
import { numberedLines, scratch, scratchFolder } from '../support/scratch.js'

test('gives its version, and help for every command', async () => {
  const folder = scratchFolder()
  assert.deepEqual(await linework(folder, ['--version']), {
    status: 0,
    stdout: `${manifest.version}\n`,
    stderr: '',
  })
  const overview = await linework(folder, ['--help'])
  const names = [...overview.stdout.matchAll(/^ {2}(\w+) /gm)].map((match) => match[1])
  for (const name of [
    'read',
    'grep',
    'patch',
    'backstory',
    'forget',
    'log',
    'show',
    'undo',
    'redo',
    'gc',
    'doctor',
    'call',
    'mcp',
  ])
    assert.ok(names.includes(name), name)
  for (const name of names.filter((word) => word !== 'help' && word !== 'run'))
    assert.match(
      // After the first word of `run`, flags are its program's.
      (await linework(folder, name === 'run' ? [name, '-h'] : [name, 'word', '-h'])).stdout,
      new RegExp(`^Usage: linework ${name} `),
    )
  assert.match((await linework(folder, ['help', 'log'])).stdout, /--limit <n> +How many/)
  assert.equal(existsSync(folder.stateDir), false)
})

test("a user's mistake gets its cause and an exit code, and no stack trace", async () => {
  const folder = scratchFolder({ 'a.txt': 'one\n' })
  const mistakes = [
    [[], 2, /^Usage: linework /],
    [['raed'], 2, /unknown command 'raed'/],
    [['read'], 2, /missing required argument 'file'/],
    [['read', 'a.txt', '--limit', 'ten'], 2, /'ten' is invalid. It takes a whole number/],
    [['read', 'a.txt', '--colour'], 2, /unknown option '--colour'/],
    [['read', 'b.txt'], 1, /b\.txt does not exist/],
    [['read', 'a.txt', '--root', 'nowhere'], 1, /nowhere is not a folder/],
    [['grep', '('], 1, /regex parse error/],
    [['show', '7'], 1, /no change #7/],
    [['undo', '0'], 2, /It is the number of one change/],
    [['redo'], 1, /nothing to redo/],
  ]
  for (const [words, status, cause] of mistakes) {
    const result = await linework(folder, words)
    assert.deepEqual([result.status, result.stdout], [status, ''], words.join(' '))
    assert.match(result.stderr, cause)
    assert.doesNotMatch(result.stderr, /^\s+at /m)
  }
  assert.equal(
    JSON.parse((await linework(folder, ['read', 'a.txt', '--root', 'nowhere', '--json'])).stdout)
      .code,
    'NOT_FOUND',
  )
  assert.equal(
    JSON.parse((await linework(folder, ['raed', '--json'])).stdout).code,
    'BAD_ARGUMENTS',
  )
})

test('anchors from read and grep work in a later call', async () => {
  const folder = scratchFolder({ 'café.txt': 'one\r\n-Two\r\nthree\r\n', 'b.md': '-two\n' })
  const read = await linework(folder, ['read', 'café.txt', '--offset', '3', '--limit', '1'])
  assert.match(read.stdout, /^café\.txt:3 of 3\n\w+\|three\n$/)
  const grep = await linework(folder, ['grep', '-iF', '-C', '1', '-g', '*.txt', '--', '-two'])
  assert.deepEqual(
    rowsIn(grep.stdout).map((row) => row.line),
    ['one', '-Two', 'three'],
  )
  const edits = [
    { delete: anchorOf({ text: grep.stdout }, '-Two') },
    { replace: anchorOf({ text: read.stdout }, 'three'), text: '3' },
  ]
  assert.equal(
    (
      await linework(folder, ['call', 'edit', '-'], {
        input: JSON.stringify({ file_path: 'café.txt', edits }),
      })
    ).status,
    0,
  )
  assert.equal(folder.text('café.txt'), 'one\r\n3\r\n')
  assert.deepEqual(
    JSON.parse((await linework(folder, ['read', 'café.txt', '--json'])).stdout).value.lines,
    ['one', '3'],
  )
  assert.deepEqual(await linework(folder, ['grep', 'absent']), {
    status: 1,
    stdout: 'No matches.\n',
    stderr: '',
  })
})

test('an anchor names the same line from every folder of a repository', async () => {
  const folder = scratchFolder({ 'src/a.txt': numberedLines(4) })
  initRepository(folder.root)
  const inside = { cwd: join(folder.root, 'src') }
  const { stdout } = await linework(folder, ['read', 'src/a.txt', '--limit', '2'])
  await linework(folder, ['read', 'a.txt', '--offset', '3'], inside)
  await linework(
    folder,
    [
      'call',
      'edit',
      JSON.stringify({
        file_path: 'a.txt',
        edits: [{ delete: anchorOf({ text: stdout }, 'line 1') }],
      }),
    ],
    inside,
  )
  assert.equal(folder.text('src/a.txt'), 'line 2\nline 3\nline 4\n')
  for (const root of ['.', 'src'])
    assert.match(
      (await linework(folder, ['log', '--session', 'cli', '--root', root])).stdout,
      /edit {2}cli\n/,
    )
})

test('call decodes its input by the BOM, and refuses bytes that it would lose', async () => {
  const folder = scratchFolder()
  const json = JSON.stringify({ file_path: 'a.txt', content: 'café\n' })
  const refused = await linework(folder, ['call', 'write', '-'], {
    input: Buffer.from(json, 'latin1'),
  })
  assert.deepEqual([refused.status, existsSync(join(folder.root, 'a.txt'))], [1, false])
  assert.match(refused.stderr, /not valid UTF-8/)
  await linework(folder, ['call', 'write', '-'], {
    input: Buffer.from(`\ufeff${json}\r\n`, 'utf16le'),
  })
  assert.equal(folder.text('a.txt'), 'café\n')
})

test('read gives an outline', async () => {
  const folder = scratchFolder({ 'a.py': `def greet():\n${numberedLines(30, '    #')}    pass\n` })
  const { stdout } = await linework(folder, ['read', 'a.py', '--outline'])
  assert.match(stdout, /\|def greet\(\):/)
  assert.doesNotMatch(stdout, /# 15/)
})

test('ends quietly when its reader has gone', async (context) => {
  const project = await scratch(context, {})
  await project.ok('write', { file_path: 'big.txt', content: numberedLines(50_000) })
  const child = spawn(process.execPath, [LINEWORK, 'show'], {
    cwd: project.root,
    env: environmentFor(project),
  })
  child.stdout.once('data', () => child.stdout.destroy())
  assert.deepEqual(await Promise.all([text(child.stderr), once(child, 'close')]), ['', [0, null]])
})

test('gc frees undo copies only when told that they are old, and keeps the log', async (context) => {
  const project = await scratch(context, {})
  assert.match((await linework(project, ['gc'])).stdout, /^Nothing is stored/)
  await project.ok('write', { file_path: 'big.txt', content: numberedLines(50_000) })
  await linework(project, ['gc'])
  assert.match((await linework(project, ['show'])).stdout, /^\+line 50000$/m)
  const { bytesBefore, bytesAfter } = JSON.parse(
    (await linework(project, ['gc', '--days', '0', '--json'])).stdout,
  )
  assert.ok(bytesBefore - bytesAfter > 400_000)
  assert.match(
    (await linework(project, ['show'])).stdout,
    /created big\.txt \(its copies have expired\)/,
  )
  assert.match((await linework(project, ['undo', '1'])).stderr, /no longer holds the files/)
  assert.equal(project.text('big.txt'), numberedLines(50_000))
})

test('doctor reports each part, and names what is missing or broken', async () => {
  const folder = scratchFolder({ 'a.txt': 'one\n' })
  const examine = async (env) => {
    const { status, stdout } = await linework(folder, ['doctor', '--json'], { env })
    return {
      status,
      ...Object.fromEntries(
        JSON.parse(stdout).checks.map((check) => [check.name, `${check.status} ${check.detail}`]),
      ),
    }
  }
  const healthy = await examine()
  assert.equal(healthy.status, 0)
  for (const name of IS_WINE ? ['node', 'ripgrep'] : ['node', 'git', 'ripgrep'])
    assert.match(healthy[name], /^ok \d+\.\d+/)
  assert.match(healthy.grammars, /^ok .*python/)
  assert.match(healthy.store, /^ok None yet/)
  assert.equal(existsSync(folder.stateDir), false)

  assert.match(
    (await examine({ LINEWORK_HOME: folder.path('a.txt') })).store,
    /^fail .*a\.txt is not a folder/,
  )

  await linework(folder, ['call', 'write', '{"file_path":"b.txt","content":""}'])
  assert.match((await linework(folder, ['doctor'])).stdout, /^ok +store +1 change and \d+ KiB/m)

  const storePath = join(
    folder.stateDir,
    'stores',
    readdirSync(join(folder.stateDir, 'stores')).find((name) => name.startsWith('project-')),
    'store.db',
  )
  const holder = new DatabaseSync(storePath)
  holder.exec('BEGIN IMMEDIATE')
  assert.match((await examine({})).store, /^fail Another program has locked/)
  holder.close()

  mkdirSync(folder.path('no-programs'))
  writeFileSync(join(folder.stateDir, 'settings.json'), '{"seperator": ":"}')
  writeFileSync(storePath, 'not a database, but long enough to be read as one')
  const sick = await examine({ PATH: folder.path('no-programs') })
  assert.equal(sick.status, 1)
  assert.match(sick.git, /^warn Not found/)
  assert.match(sick.settings, /^fail Fix .*seperator: no such setting/)
  assert.match(sick.store, /^warn .*damaged store is kept as damaged-/)
})
