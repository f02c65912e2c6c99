import assert from 'node:assert/strict'
import { test } from 'node:test'
import { applyPatchText } from '../../src/hosts/library/patch.ts'
import { linework, lineworkOnTerminal } from '../support/cli.js'
import { numberedLines } from '../support/scratch.js'
import { reviewed } from './support.js'

const TEXT = numberedLines(20)

/** Runs `linework review` on a terminal. At each question it types the next answer, or what that function returns. */
function review(project, answers, ...words) {
  let asked = 0
  const onScreen = (screen, type) => {
    if ((screen.match(/\? more: |\[y\/N\] /g)?.length ?? 0) === asked) return
    const answer = answers[asked++] ?? 'q'
    type(`${typeof answer === 'function' ? answer() : answer}\r`)
  }
  return lineworkOnTerminal(project, ['review', ...words], { env: { NO_COLOR: '1' }, onScreen })
}

async function changed(context) {
  const project = await reviewed(context, { a: TEXT, '.env': 'KEY=old\n' })
  project.turn(1, 'Spell \x1b[2J out')
  await project.swap('a', 'line 2\n', 'two\n')
  await project.swap('a', 'line 9', 'nine')
  project.turn(2, 'Go on')
  await project.swap('a', 'line 18', 'eighteen')
  await project.swap('.env', 'old', 'hush')
  await project.ok('write', { file_path: 'b', content: 'b\n' })
  return project
}

test('keeps, reverts and skips hunk by hunk, and goes on next time with what is left', async (context) => {
  const project = await changed(context)
  const { status, screen } = await review(project, ['y', 'what', 's', 'r', 'y', 'r'])
  assert.equal(status, 0, screen)
  assert.match(
    screen,
    /-line 9\n\+nine\n( .*\n){3}Turn 1 > Spell \\x1b\[2J out\nFile 2\/3, hunk 2\/3/,
  )
  assert.match(
    screen,
    /\.env \+1 -1 \(ignored or secret.*\n[^]*S {2}go on to the next file[^]*1 file left to review/,
  )
  assert.doesNotMatch(screen, /hush/)
  assert.equal(project.text('a'), TEXT.replace('line 2\n', 'two\n').replace('line 18', 'eighteen'))
  assert.equal(project.tree().b, undefined)
  assert.match(
    (await linework(project, ['review', '--list'])).stdout,
    /^edited a \+1 -1\n {4}Turn 1 > /,
  )
  await linework(project, ['undo', [...screen.matchAll(/linework undo (\d+)/g)][1][1]])
  const { files } = JSON.parse((await linework(project, ['review', '--json'])).stdout)
  assert.deepEqual(
    files.map((file) => file.path),
    ['a', 'b'],
  )
})

test("names the terminal's session as the log does", async (context) => {
  const project = await reviewed(context, {})
  await linework(project, ['call', 'write', '{"file_path": "a", "content": "a"}'])
  assert.match((await review(project, ['q'])).screen, /Session cli: 1 file to review/)
})

test('reverts all of one turn after asking, and shows a secret file that is named', async (context) => {
  const project = await changed(context)
  assert.match((await review(project, ['q'], '.env')).screen, /\+KEY=hush/)
  const { screen } = await review(project, ['x', 'n', 'x', 'y'], '--turn', '2')
  assert.match(screen, /Revert 3 files\? [^]*Nothing left to review/)
  assert.deepEqual(
    [project.text('a'), project.text('.env')],
    [TEXT.replace('line 2\n', 'two\n').replace('line 9', 'nine'), 'KEY=old\n'],
  )
})

test('refuses an answer about a file that was saved meanwhile, and decides nothing when the input ends', async (context) => {
  const project = await changed(context)
  const saved = `mine\n${project.text('a')}`
  const saveAndRevert = () => {
    project.put('a', saved)
    return 'r'
  }
  const { status, screen } = await review(project, [saveAndRevert], 'a')
  assert.match(screen, /Nothing was written\. a has changed since it was shown[^]* mine\n/)
  assert.deepEqual([status, project.text('a')], [1, saved])
  assert.match((await linework(project, ['review'])).stdout, /3 files left to review/)
  assert.match(
    (await linework(project, ['review', '--session', 'nobody'])).stderr,
    /No such change is recorded/,
  )
})

test('shows or names each change that plain rows would hide', async (context) => {
  const project = await reviewed(context, {
    blanks: '\ta\n',
    bom: 'a\n',
    ending: 'a\nb\r\nc\n',
    shapeless: 'a b\nc\n',
    wide: 'é\n',
  })
  await project.session().observe({ command: 'tidy' }, async () => {
    project.put('blanks', '  a\n')
    project.put('bom', '\ufeffa\n')
    project.put('ending', 'a\r\nb\r\nc\n')
    project.put('shapeless', 'a\u00a0b\u200b\nd \n')
    project.put('wide', Buffer.from('\ufeffé\n', 'utf16le'))
  })
  const { screen } = await review(project, ['s', 's', 's', 's', 's'])
  for (const text of [
    '-→a\n+··a\n',
    'Encoding: UTF-8 → UTF-8 BOM\n',
    'Line endings of the replaced lines: LF → CRLF\n',
    '+a\\u00a0b\\u200b\n+d·\n',
    'Encoding: UTF-8 → UTF-16LE BOM\n',
  ])
    assert.ok(screen.includes(text), `${text} in ${screen}`)
  assert.equal(screen.match(/Line endings/g).length, 1)
})

test('names the other half of a move and a rename, and counts on through the hunks of a file', async (context) => {
  const block = 'def f():\n    one()\n    two()\n'
  const project = await reviewed(context, { 'a.py': `x = 1\n${block}`, 'b.py': 'y = 1\n', c: TEXT })
  await project.ok('read', { file_path: 'a.py' })
  await project.ok('edit', { file_path: 'a.py', edits: [{ move: '@f', to: 'b.py' }] })
  await project.swap('c', 'line 2\n', 'two\n')
  await project.swap('c', 'line 18', 'eighteen')
  await project.ok('edit', { file_path: 'c', edits: [{ rename: 'c', to: 'd' }] })
  const { screen } = await review(project, ['y', 's', 'y'])
  assert.match(screen, /3 lines moved to b\.py[^]*3 lines moved here from a\.py.*neither place/)
  assert.match(screen, /The whole file: renamed c to d[^]*hunk 1\/2[^]*hunk 2\/2/)
})

test("a patch's undo file is no change to review", async (context) => {
  const project = await reviewed(context, { a: 'one\n' })
  const patch = '--- a/a\n+++ b/a\n@@ -1 +1 @@\n-one\n+two\n'
  const { root, stateDir } = project
  assert.ok((await applyPatchText(patch, { root, stateDir, undoFile: '.dsh-patch-undo.json' })).ok)
  assert.equal((await linework(project, ['review', '--list'])).stdout.trim(), 'edited a +1 -1')
})
