// What a person must be able to see and do, in the real `dsh web` in Chromium: no hidden change, true counts, any width, the keyboard, old logs and later hosts.
import assert from 'node:assert/strict'
import { chmodSync, existsSync, readFileSync } from 'node:fs'
import { after, afterEach, before, test } from 'node:test'
import { waitFor } from '../../harness/driver/web.js'
import { initRepository } from '../backstory/repository.js'
import { PATIENT } from '../lsp/support.js'
import { call, read, swap, write } from '../support/dsh.js'
import { numberedLines, scratchFolder } from '../support/scratch.js'
import { skip, startBrowser, suite, texts } from './browser.js'
import { asLaterHost } from './later-host.js'
import { withSubagent } from './subagent.js'

const patch = (...lines) => call('patch_apply', { patch: `${lines.join('\n')}\n` })
const closedRow = (card) => card.locator('[data-disclosure-row]').textContent()
const PHONE = { viewport: { width: 420, height: 900 } }

suite('on screen', { skip }, () => {
  /** The host opens a file with this program. */
  const desktop = scratchFolder({ 'xdg-open': '#!/bin/sh\nprintf %s "$1" > "$0.log"\n' })
  const neverAnswers = {
    command: [process.execPath, '-e', 'process.stdin.resume()'],
    extensions: ['slow'],
  }
  let ui
  before(async () => {
    chmodSync(desktop.path('xdg-open'), 0o755)
    const settings = { ...PATIENT, lsp: { ...PATIENT.lsp, servers: { neverAnswers } } }
    ui = await startBrowser({ settings, path: desktop.root })
  })
  afterEach(() => ui.assertClean())
  after(() => ui?.stop())

  async function open(tool, index, shot) {
    const card = await ui.expand(ui.card(tool).nth(index))
    if (shot) await ui.shoot(shot, card)
    return card
  }

  /** The focused element is in the window, and nothing lies over its middle. */
  async function assertFocusSeen() {
    const isSeen = () => {
      const focused = document.activeElement
      const { x, y, width, height } = focused.getBoundingClientRect()
      return (
        focused !== document.body &&
        focused.contains(document.elementFromPoint(x + width / 2, y + height / 2))
      )
    }
    await ui.page.waitForFunction(isSeen, undefined, { timeout: 10_000 })
  }

  test('a diff shows or names every change', async () => {
    const middle = 'word '.repeat(200)
    const lines = numberedLines(30).split(/(?<=\n)/)
    const project = scratchFolder({
      long: `alpha ${middle}omega\n`,
      far: `above\n${middle}omega\n`,
      blanks: 'ab\n\tone\ncafe\n',
      ends: 'one\r\ntwo\r\n',
      bom: 'one\n',
      all: numberedLines(450),
      moved: lines.join(''),
      huge: numberedLines(9000),
    })
    await ui.start(project, 'Change things', [
      ['long', 'far', 'blanks', 'all', 'moved', 'huge'].map(read),
      write('long', `first ${middle}last\n`),
      write('far', `new\nhigher\n${middle}last\n`),
      write('blanks', 'a\u200bb\n    one\ncаfe\n'),
      write('all', numberedLines(450, 'row')),
      write('moved', [...lines.slice(8), ...lines.slice(0, 8)].join('')),
      patch('--- a/ends', '+++ b/ends', '@@ -1,2 +1,2 @@', '-one\r', '-two\r', '+one', '+two'),
      patch('--- a/bom', '+++ b/bom', '@@ -1 +1 @@', '-one', '+\ufeffone'),
      call('edit', { file_path: 'huge', old_string: 'line', new_string: 'row', replace_all: true }),
    ])
    assert.deepEqual(await texts(await open('write', 0, 'long-line'), '[data-sign="+"] mark'), [
      'first',
      'last',
    ])
    const far = await open('write', 1)
    assert.match((await texts(far, '[data-sign="-"] .lw-code')).join(), /^above,….*omega$/)
    assert.match((await texts(far, '[data-sign="+"] .lw-code')).join(), /^new,higher,….*last$/)
    const blanks = await open('write', 2, 'look-alikes')
    assert.deepEqual(await texts(blanks, '[data-sign="+"] .lw-code'), [
      'aU+200Bb',
      '    one',
      'cU+0430fe',
    ])
    assert.equal(await blanks.locator('mark[data-blank]').count(), 2)

    const sides = (card) =>
      Promise.all(['-', '+'].map((sign) => card.locator(`[data-sign="${sign}"]`).count()))
    const all = await open('write', 3, 'rewrite')
    assert.deepEqual(await sides(all), [10, 10])
    await all.getByRole('button', { name: 'Show 880 more lines' }).click()
    assert.deepEqual(await sides(all), [450, 450])
    await all.getByRole('button', { name: 'Show less' }).click()

    const moved = await open('write', 4, 'move')
    assert.equal(await closedRow(moved), 'Writemoved8 moved')
    assert.deepEqual(await texts(moved, '.lw-move'), [
      '8 lines moved to line 23',
      '8 lines moved from line 1',
    ])

    const ends = await open('patch_apply', 0, 'endings')
    assert.match(await closedRow(ends), /Line endings CRLF → LF/)
    assert.deepEqual(await texts(ends, '.lw-ending'), ['CRLF', 'CRLF', 'LF', 'LF'])
    assert.match(await closedRow(await open('patch_apply', 1, 'bom')), /Encoding UTF-8 → UTF-8 BOM/)

    const huge = await open('edit', 0, 'huge')
    assert.deepEqual(await sides(huge), [10, 10])
    await huge.getByText(/^linework show \d+$/).waitFor()
  })

  test('the closed row says what happened, counts are true, and "Produced" lists the changed files', async () => {
    const project = scratchFolder({
      ...Object.fromEntries(
        ['a', 'b', 'c', 'd', 'gone', 'old'].map((name) => [`${name}.txt`, 'one\n']),
      ),
      'src/e.js': 'f(1)\n',
      'rep\u202efdp.sh': 'one\n',
      many: 'hit\n'.repeat(400),
      words: 'naïve na\n',
      wide: `${'x'.repeat(6000)} needle\n`,
      deep: numberedLines(40),
    })
    const binaries = Array.from(
      { length: 120 },
      (_, n) => `diff --git a/${n}.png b/${n}.png\nBinary files a/${n}.png and b/${n}.png differ`,
    )
    const session = await ui.start(project, 'Change things', [
      call('edit', {
        edits: ['a', 'b', 'c'].map((name) => ({
          file_path: `${name}.txt`,
          after: '$',
          text: 'two',
        })),
      }),
      patch(
        ...binaries,
        'diff --git a/d.txt b/d.txt',
        '--- a/d.txt',
        '+++ b/d.txt',
        '@@ -1 +1 @@',
        '-one',
        '+two',
      ),
      call('ast_edit', { pattern: 'f($A)', rewrite: 'g($A)', path: 'src', dry_run: true }),
    ])
    await ui.card('ast_edit').waitFor()
    const produced = ui.page.getByText('Produced', { exact: true }).locator('..')
    assert.deepEqual((await produced.textContent()).match(/\w\.txt|src/g).slice(0, 4), [
      'a.txt',
      'b.txt',
      'c.txt',
      'd.txt',
    ])
    assert.doesNotMatch(await produced.textContent(), /src/)
    assert.match(await closedRow(await open('patch_apply', 0, 'skipped')), /120 skipped$/)

    await ui.web.turn(session, 'More \u202eabc', [
      read('rep\u202efdp.sh'),
      swap('a.txt', 'one', 'one'),
      patch('*** Begin Patch', '*** Delete File: gone.txt', '*** End Patch'),
      patch('diff --git a/old.txt b/new.txt', 'rename from old.txt', 'rename to new.txt'),
      swap('rep\u202efdp.sh', 'one', 'two'),
      call('grep', { pattern: 'hit', path: 'many' }),
      call('grep', { pattern: '\\bna\\b', path: 'words' }),
      call('grep', { pattern: 'needle' }),
      call('grep', { pattern: 'line 20', path: 'deep', context: 15 }),
    ])
    assert.equal(await closedRow(ui.card('edit').nth(1)), 'Edita.txtnothing changed')
    assert.equal(await closedRow(ui.card('patch_apply').nth(1)), 'Patchgone.txtdeleted−1')
    assert.equal(await closedRow(ui.card('patch_apply').nth(2)), 'Patchold.txt →new.txtrenamed')
    assert.equal(await closedRow(ui.card('edit').nth(2)), 'EditrepU+202Efdp.sh+1−1')
    assert.equal(
      await (await open('grep', 0)).locator('.lw-banner').textContent(),
      'many400 results',
    )
    assert.equal(
      await (await open('grep', 1)).locator('.lw-code').innerHTML(),
      'naïve <mark>na</mark>',
    )
    assert.deepEqual(await texts(await open('grep', 2, 'far-hit'), 'mark'), ['needle'])
    assert.deepEqual(await texts(await open('grep', 3, 'deep-hit'), 'mark'), ['line 20'])
    const changes = await ui.command('/changes')
    assert.equal((await texts(changes, '.lw-prompt'))[0], 'More U+202Eabc')
    assert.doesNotMatch(await changes.textContent(), /\u202e/)
  })

  test('"Produced" has the files of a rewrite across a folder and of an undo, after a restart too', async () => {
    const project = scratchFolder({ 'src/a.js': 'f(1)\n', 'src/b.js': 'f(2)\n' })
    const session = await ui.start(project, 'Rewrite', [
      write(project.path('named'), 'n\n'),
      call('ast_edit', { pattern: 'f($A)', rewrite: 'g($A)', path: 'src' }),
    ])
    await ui.web.turn(session, 'Back', [call('undo_last_edit', {})])
    const rows = async () => {
      await ui.card('produced').nth(1).waitFor()
      return Promise.all([0, 1].map((index) => texts(ui.card('produced').nth(index), 'button')))
    }
    const rewritten = ['src/a.js', 'src/b.js']
    const expected = [['named', ...rewritten], rewritten]
    assert.deepEqual(await rows(), expected)
    await ui.restart()
    await ui.open(session)
    assert.deepEqual(await rows(), expected)
  })

  test('new errors are counted on the closed row, and stand under their lines', async () => {
    const project = scratchFolder({
      'a.py': 'def area(side: int):\n    return side\n\n\nid = valid = area(1)\nprint(valid, id)\n',
      'b.js': 'f(1)\n',
    })
    await ui.start(project, 'Break things', [
      ['a.py', 'b.js'].map(read),
      swap('a.py', 'return side', 'return side * side'),
      call('lsp', { operation: 'references', file_path: 'a.py', at: '5', symbol: 'id' }),
      swap('a.py', 'area(1)', 'area("1") + area("2") + missing'),
      swap('b.js', 'f(1)', 'f(1'),
    ])
    await (await open('edit', 0, 'unchecked')).getByText('Types were not checked in a.py').waitFor()
    const references = await open('lsp', 0)
    assert.deepEqual(await texts(references, 'mark'), ['id', 'id'])
    const types = await open('edit', 1, 'type-errors')
    assert.match(await closedRow(types), /3 new errors$/)
    assert.equal(await types.locator('[data-sign="+"] [data-severity=error]').count(), 3)
    const syntax = await open('edit', 2, 'syntax-errors')
    assert.match(await closedRow(syntax), /1 new error$/)
    assert.equal(await syntax.locator('[data-sign="+"] [data-severity=error]').count(), 1)
  })

  test('at 420 px names are whole and code wraps, and the focus stays in view', async () => {
    const from = 'src/components/old-name-of-the-file.txt'
    const to = 'src/components/renamed-to-this.txt'
    const project = scratchFolder({ [from]: `${'some words '.repeat(20)}old\n` })
    initRepository(project.root).commit('Start the project')
    const steps = [
      patch(
        '*** Begin Patch',
        `*** Update File: ${from}`,
        `*** Move to: ${to}`,
        '@@',
        `+${'more words '.repeat(9)}`,
        ` ${'some words '.repeat(20)}old`,
        '*** End Patch',
      ),
      call('backstory', { path: to }),
      call('grep', { pattern: 'old' }),
      ...['a', 'b', 'c'].map((name) => write(name, numberedLines(200))),
    ]
    await ui.start(project, 'Rename it', steps, PHONE)
    const cutShort = (card) =>
      card.evaluate((root) =>
        [
          root,
          ...root.querySelectorAll('.lw-head, .lw-path, .lw-listing, .lw-field, .lw-field > div'),
        ]
          .filter((element) => element.scrollWidth > element.clientWidth + 1)
          .map((element) => element.textContent),
      )
    for (const tool of ['patch_apply', 'backstory', 'grep'])
      assert.deepEqual(await cutShort(await open(tool, 0, `phone-${tool}`)), [])

    for (const index of [0, 1, 2]) await open('write', index)
    await ui.card('patch_apply').locator('[data-disclosure-row]').focus()
    const last = ui.card('write').last().locator('.lw-more')
    while (!(await last.evaluate((button) => button === document.activeElement))) {
      await ui.page.keyboard.press('Tab')
      await assertFocusSeen()
    }
    for (const expanded of ['true', 'false']) {
      await ui.page.keyboard.press('Enter')
      await last.and(ui.page.locator(`[aria-expanded=${expanded}]:focus`)).waitFor()
      await assertFocusSeen()
      await ui.shoot(`phone-page-${expanded}`, ui.page)
    }

    const settings = await ui.openSettings('Settings', 'Plugins')
    for (let presses = await settings.locator('[name]').count(); presses > 0; presses--) {
      await ui.page.keyboard.press('Tab')
      await assertFocusSeen()
    }
    await ui.page.setViewportSize(PHONE.viewport)
    await settings.locator('[name=separator]').scrollIntoViewIfNeeded()
    await ui.shoot('phone-settings', ui.page)
    assert.deepEqual(await cutShort(settings), [])
  })

  test('on a later host the cards draw, and the settings page refuses what the tools would', async () => {
    const project = scratchFolder({ a: 'one\n' })
    const session = await ui.start(project, 'Go', [read('a'), swap('a', 'one', 'two')], {
      prepare: asLaterHost,
      locale: 'zh-CN',
    })
    assert.deepEqual(await texts(await open('read', 0), '.lw-code'), ['one'])
    assert.deepEqual(await texts(await open('edit', 0), '.lw-code'), ['one', 'two'])

    const { page } = ui
    await page.setViewportSize({ width: 1100, height: 800 })
    for (const name of ['设置', '插件'])
      await page.getByRole('button', { name, exact: true }).click()
    const field = (name) =>
      ui.card('settings').locator('.lw-field', { has: page.locator(`[name="${name}"]`) })
    const save = ui.card('settings').getByRole('button', { name: '保存', exact: true })
    for (const [name, invalid, allowed, valid] of [
      ['separator', '😀😀', /一到三个字符/, '│'],
      ['encodings', '{"*.txt": "gbkk"}', /\*\.txt: .*编码名称/, '{"*.txt": "Shift-JIS"}'],
    ]) {
      await field(name).locator('[name]').fill(invalid)
      assert.match(await field(name).locator('.lw-problem').textContent(), allowed)
      assert.ok(await save.isDisabled())
      await ui.shoot(`later-settings-${name}`, page.getByRole('dialog'))
      await field(name).locator('[name]').fill(valid)
    }
    const pressSave = async (sign) => {
      await save.press('Enter')
      await waitFor(
        () => 'the setting',
        async () => sign.test((await ui.web.turn(session, 'Again', [read('a')])).results[0].text),
      )
      assert.ok(await save.evaluate((button) => button === document.activeElement))
    }
    await pressSave(/│two/)
    for (const name of ['separator', 'encodings']) {
      await field(name).locator('.lw-reset').press('Enter')
      assert.equal(await page.evaluate(() => document.activeElement.name), name)
    }
    await pressSave(/\|two/)
  })

  test('commands answer in a new session, in its language and time zone, however the lines are named', async () => {
    const project = scratchFolder({ 'my notes.txt': numberedLines(900) })
    initRepository(project.root).commit('Start')
    const session = await ui.start(project, undefined, [], {
      locale: 'zh-CN',
      viewport: { width: 1000, height: 900 },
    })
    const composer = ui.page.locator('textarea').last()
    const answer = async (line, text) => {
      await composer.fill(`${line} `)
      await composer.press('Enter')
      await ui.card(line.split(' ')[0]).getByText(text).first().waitFor()
    }
    await answer('/changes', '还没有任何一轮改动过文件')
    await answer('/backstory @"my notes.txt" 4', '第 4 行，共 900 行')
    await answer('/backstory --help', '用法')
    await answer('/backstory nowhere', '文件不存在')
    await answer('/undo', '没有可撤销的改动')
    await answer('/changes two', '用法')
    await answer('/backstory my notes.txt', '/backstory my notes.txt:401-900')
    await ui.card('/backstory').getByRole('button', { name: '显示后续各行' }).click()
    await ui.card('/backstory').getByText('第 401–800 行').waitFor()
    await ui.shoot('new-session', ui.page)

    // At any hour, one of these two zones has another date than UTC.
    await ui.web.turn(session, 'Add a line', [
      call('edit', { file_path: 'my notes.txt', after: '$', text: 'last' }),
    ])
    for (const timezoneId of ['Pacific/Kiritimati', 'Etc/GMT+12']) {
      const today = () => new Date().toLocaleDateString('sv', { timeZone: timezoneId })
      await ui.open(session, { timezoneId })
      await ui.card('edit').waitFor()
      const story = await ui.command('/backstory my notes.txt#L901')
      await story.locator('.lw-gutter').click()
      assert.ok((await story.locator('.lw-record').first().textContent()).includes(today()))
    }
  })

  test('a call that streams, runs and is stopped, and a file that opens from its card', async () => {
    const project = scratchFolder({ 'a b.txt': 'one\n', 'a.slow': 'one\n' })
    const session = await ui.start(project, 'Hello', [read('a b.txt'), read('a.slow')])
    const midStream = async () => {
      await ui.page.getByText('Now change it').waitFor()
      await ui.shoot('streaming', ui.page)
      assert.equal(
        await ui.card('edit').and(ui.page.locator(':not([data-state=running])')).count(),
        0,
      )
    }
    await ui.web.turn(session, 'Now change it', [{ ...swap('a b.txt', 'one', 'two'), midStream }])
    const edit = ui.card('edit').and(ui.page.locator('[data-state=ok]'))
    await edit.getByRole('button', { name: 'a b.txt', exact: true }).click()
    const log = desktop.path('xdg-open.log')
    await waitFor(
      () => 'the file to open',
      () => existsSync(log) && readFileSync(log, 'utf8') === project.path('a b.txt'),
    )
    assert.equal(await edit.locator('.lw-body').count(), 0)

    const turn = ui.web.turn(session, 'Look it up', [
      call('lsp', { operation: 'hover', file_path: 'a.slow', at: '1', symbol: 'one' }),
    ])
    const inState = (state) => ui.card('lsp').and(ui.page.locator(`[data-state=${state}]`))
    assert.equal(await closedRow(inState('running')), 'Language serverhover · one · a.slowRunning')
    await ui.shoot('running', ui.card('lsp'))
    await ui.web.request('session.cancel', { sessionId: session })
    await turn
    assert.equal(await closedRow(inState('stopped')), 'Language serverhover · one · a.slowStopped')
    await ui.shoot('stopped', ui.card('lsp'))
  })

  test('/undo says that it waits for a subagent, and its button cancels that', async () => {
    const project = scratchFolder()
    const { steps, release } = withSubagent({
      helper: [{ text: 'Helped.' }],
      lead: [write('a', 'a\n')],
    })
    await ui.start(project, 'Delegate', steps)
    await ui.card('write').waitFor()
    const composer = ui.page.locator('textarea').last()
    await composer.fill('/undo ')
    await composer.press('Enter')
    await ui.card('/undo').getByText('Waiting for the subagents').waitFor()
    await ui.shoot('waiting', ui.card('/undo'))
    await ui.card('/undo').getByRole('button', { name: 'Cancel' }).click()
    await ui.card('/undo').locator('.lw-plain').getByText('It was cancelled').waitFor()
    release()
    await ui.page.getByText('Done.', { exact: true }).nth(1).waitFor()
    assert.equal(project.text('a'), 'a\n')
  })

  test('the cards that 0.1.0 wrote to session logs still render', async () => {
    const { tools, commands } = JSON.parse(
      readFileSync(new URL('../fixtures/cards-1/cards.json', import.meta.url), 'utf8'),
    )
    const project = scratchFolder({ a: 'one\n' })
    const session = await ui.start(
      project,
      'Old',
      tools.map(() => read('a')),
    )
    for (const _ of commands) await ui.command('/changes')
    /** Puts the old data into the log as the page loads it. */
    const prepare = (page) =>
      page.route('**/api/session.history', async (route) => {
        const json = await (await route.fetch()).json()
        const dataOf = (type) =>
          json.result.value.events
            .filter(({ event }) => event.type === type)
            .map(({ event }) => event.data)
        dataOf('tool/result').forEach((data, index) => (data.meta = tools[index].meta))
        dataOf('command/done').forEach((data, index) => (data.text = commands[index].text))
        await route.fulfill({ json })
      })
    await ui.open(session, { prepare })
    const expected = [
      /a\.py1–2 of 2 lines.*def area\(side\):/,
      /a\.py2 results.*return side \* side/,
      /a\.py\+1−1.*−    return side \* side.*\+    return \(side \*\* 2.*syntax error/is,
      /−….*word old.*\+….*word new/,
      /run\.sh →go\.shrenamed\+1−1logo\.png/,
      /diff --git a\/go\.sh b\/run\.sh/,
      /Mode 644 → 755.*echo hiNo newline at the end of the file.*Skipped: logo\.png/,
      /Start.*Turn 1Square it/,
    ]
    assert.equal(tools.length, expected.length)
    for (const [index, pattern] of expected.entries())
      assert.match(await (await open('read', index)).locator('.lw-body').textContent(), pattern)
    const [changes, backstory, undo] = await texts(ui.card('/changes'), '.lw-body')
    assert.match(changes, /^Turn 1Square ita\.py\+1−1.*notes\.txtshell/)
    assert.match(backstory, /Start.*Turn 1Square it/)
    assert.match(undo, /left as it is:notes\.txt.*a\.py\+1−1/)
    assert.equal(await ui.page.locator('.lw-plain').count(), 0)
  })
})
