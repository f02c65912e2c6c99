// The cards, the commands and the settings, in the real `dsh web` in Chromium.
import assert from 'node:assert/strict'
import { after, afterEach, before, describe, test } from 'node:test'
import { anchorOf } from '../support/rows.js'
import { numberedLines, scratchFolder } from '../support/scratch.js'
import { skip, startBrowser } from './browser.js'

const GREET = `const GREETINGS = {
  en: 'Hello',
  fr: 'Bonjour',
}

// The language must be one of those above.
export function greet(name: string, language: keyof typeof GREETINGS) {
  return GREETINGS[language] + ', ' + name
}
`
const MARKUP = '<img src=x data-injected onerror=alert(1)>'

const call = (tool, args) => ({ tool, args })
const swap = (file_path, old_string, new_string) => call('edit', { file_path, old_string, new_string })
const texts = (card, selector) => card.locator(selector).allTextContents()

describe("dsh's web UI", { skip }, () => {
  let ui
  before(async () => (ui = await startBrowser()))
  afterEach(() => ui.assertClean())
  after(() => ui?.stop())

  test('read and search show numbered, anchored, highlighted rows, with the matches marked', async () => {
    const project = scratchFolder({ 'src/greet.ts': GREET, 'long.txt': numberedLines(60), 'empty.txt': '', 'slow.txt': `${'a'.repeat(60)}!\n` })
    let rows
    await ui.start(project, 'Look around', [
      call('read', { file_path: 'src/greet.ts' }),
      (results) => ((rows = results.at(-1)), call('read', { file_path: 'long.txt', offset: 11 })),
      call('read', { file_path: 'empty.txt' }),
      call('grep', { pattern: 'greetings\\b|line 5$', ignore_case: true, context: 1 }),
      call('grep', { pattern: '(a+)+b|!', path: 'slow.txt' }),
      call('read', { file_path: 'missing.txt' }),
    ])
    const read = await ui.expand(ui.card('read').first())
    assert.deepEqual(await texts(read, '.lw-code'), GREET.trimEnd().split('\n'))
    assert.deepEqual(await texts(read.locator('.lw-row').nth(1), '> *'), ['2', anchorOf(rows, "  en: 'Hello',"), "  en: 'Hello',"])
    assert.ok((await texts(read, '[style*=keyword]')).includes('export'))
    await ui.shoot('read', read)

    const long = await ui.expand(ui.card('read').nth(1))
    await long.getByText('11–60 of 60 lines').waitFor()
    assert.equal(await long.locator('.lw-row').count(), 12)
    await long.getByRole('button', { name: 'Show 38 more lines' }).press('Enter')
    assert.equal(await long.locator('.lw-row').last().locator('.lw-code').textContent(), 'line 60')
    await (await ui.expand(ui.card('read').nth(2))).getByText('Empty file').waitFor()
    assert.match(await ui.card('read').nth(3).textContent(), /^Readmissing\.txt does not exist/)

    const search = await ui.expand(ui.card('grep').first())
    assert.deepEqual(await texts(search, 'mark'), ['line 5', 'GREETINGS', 'GREETINGS', 'GREETINGS'])
    await ui.shoot('search', search)
    // A backtracking engine would not finish this one.
    assert.deepEqual(await texts(await ui.expand(ui.card('grep').nth(1)), 'mark'), ['!'])
  })

  test('a change shows every removed and added line, though the model sees only their ends', async () => {
    const project = scratchFolder({ 'src/greet.ts': GREET, 'list.txt': numberedLines(12), 'old.txt': Buffer.from('d6d00a', 'hex') })
    const session = await ui.start(project, 'Change things', [
      [call('read', { file_path: 'src/greet.ts' }), call('read', { file_path: 'list.txt' }), call('read', { file_path: 'old.txt', encoding: 'gbk' })],
      (results) =>
        call('edit', {
          edits: [
            { file_path: 'src/greet.ts', old_string: "', ' + name", new_string: "', ' + name.trim()" },
            { file_path: 'src/greet.ts', old_string: "'Bonjour',", new_string: "'Salut',\n  de: 'Hallo'," },
            { file_path: 'list.txt', delete: `${anchorOf(results.at(-2), 'line 4')}-${anchorOf(results.at(-2), 'line 8')}` },
            { file_path: 'old.txt', old_string: '中', new_string: '中文' },
          ],
        }),
      (results) => (assert.doesNotMatch(results.at(-1).text, /line 6/), call('write', { file_path: 'big.txt', content: numberedLines(1000) })),
      call('undo_last_edit', {}),
      swap('src/greet.ts', "en: 'Hi',", "en: 'Hey',"),
    ])
    const check = async () => {
      const edit = await ui.expand(ui.card('edit').first())
      assert.equal(await edit.locator('[data-disclosure-row]').textContent(), 'Edit3 files+4−8')
      const [greet, list, old] = ['src/greet.ts', 'list.txt', 'old.txt'].map((name) => edit.locator('.lw-panel', { hasText: name }))
      assert.deepEqual(await texts(list, '[data-sign="-"] .lw-code'), ['line 4', 'line 5', 'line 6', 'line 7', 'line 8'])
      assert.deepEqual(await texts(greet, '[data-sign="-"] mark'), ['Bonjour'])
      assert.equal((await texts(greet, '[data-sign="+"] mark')).at(-1), '.trim()')
      assert.deepEqual(await texts(old, '.lw-code'), ['中', '中文'])
      return edit
    }
    await ui.shoot('edit', await check())

    const write = await ui.expand(ui.card('write'))
    await ui.shoot('write', write)
    await write.getByRole('button', { name: 'Show 380 more lines' }).click()
    assert.equal(await write.locator('[data-sign="+"]').count(), 400)
    await write.getByText('600 more changed lines not shown').waitFor()
    const undo = await ui.expand(ui.card('undo_last_edit'))
    assert.equal(await undo.locator('.lw-banner').textContent(), 'big.txtdeleted−1000')
    await ui.shoot('undo-tool', undo)

    const refusal = await ui.expand(ui.card('edit').nth(1))
    assert.match(await refusal.locator('[data-disclosure-row]').textContent(), /Nothing was written · .*src\/greet\.ts/)
    await ui.shoot('refusal', refusal)

    await ui.restart()
    await ui.open(session)
    await check()
  })

  test('/undo takes back a turn with its subagent, and /changes lists the turns', async () => {
    const project = scratchFolder({ 'src/greet.ts': GREET, 'notes.txt': 'one\n' })
    const session = await ui.start(project, `Add German ${MARKUP}`, [call('read', { file_path: 'src/greet.ts' }), swap('src/greet.ts', "'Bonjour',", "'Bonjour',\n  de: 'Hallo',")])
    const afterFirst = project.tree()
    await ui.web.turn(session, 'Trim the name, and write it up', [
      swap('src/greet.ts', '+ name', '+ name.trim()'),
      call('subagent', { description: 'Write it up', prompt: 'Write the docs', run_in_background: false }),
      call('write', { file_path: 'docs/greet.md', content: '# Greeting\n\nNames are trimmed.\n' }),
      { text: 'Written.' },
      swap('src/greet.ts', 'name.trim()', 'name.trimEnd()'),
    ])
    const undo = await ui.command('/undo')
    assert.deepEqual(project.tree(), afterFirst)
    assert.deepEqual(await texts(undo, '.lw-banner'), ['src/greet.ts+1−1', 'docs/greet.mddeleted−3'])
    await ui.shoot('undo-command', undo)

    const changes = await ui.command('/changes')
    assert.deepEqual(await texts(changes, '.lw-banner'), ['Turn 2Trim the name, and write it upundone', `Turn 1Add German ${MARKUP}`])
    assert.deepEqual(await texts(changes, 'li'), ['src/greet.ts+1−1', 'docs/greet.mdcreated+3', 'src/greet.ts+1'])
    await ui.shoot('changes', changes)

    project.put('src/greet.ts', project.text('src/greet.ts').replace('Hallo', 'Moin'))
    const conflict = await ui.command('/undo')
    assert.match(await conflict.locator('.lw-body').textContent(), /^Nothing was writtenTurn 1 cannot be taken back\.\nsrc\/greet\.ts has changed since/)
    await ui.shoot('undo-conflict', conflict)
  })

  test('markup in a file or a path stays text, and the cards speak Chinese with the host', async () => {
    const name = `${MARKUP}.html`
    const project = scratchFolder({ [name]: `${MARKUP}\n` })
    await ui.start(project, 'Go', [call('read', { file_path: name }), call('grep', { pattern: '<img' }), swap(name, 'alert(1)', 'alert(2)'), swap(name, '<b data-injected>', '')], { locale: 'zh-CN' })
    for (const [tool, title] of [['read', '读取'], ['grep', '搜索'], ['edit', '编辑']]) {
      const card = await ui.expand(ui.card(tool).first())
      assert.equal(await card.locator('.lw-banner .lw-path').textContent(), name)
      assert.equal(await card.locator('.lw-code').first().textContent(), MARKUP)
      await card.getByText(title, { exact: true }).waitFor()
    }
    assert.equal(await (await ui.expand(ui.card('edit').nth(1))).locator('.lw-banner').textContent(), '未写入任何内容')
    await ui.shoot('chinese', ui.page.locator('body'))
  })

  test('a setting saved in the card holds from the next call, and an invalid one cannot be saved', async () => {
    const project = scratchFolder({ a: 'one\n' })
    const session = await ui.start(project, 'Hello', [], { viewport: { width: 1000, height: 800 } })
    const { page } = ui
    await page.getByRole('button', { name: 'Settings' }).click()
    await page.getByRole('button', { name: 'Plugins' }).click()
    const card = ui.card('settings')
    await card.getByRole('button', { name: /Linework/ }).press('Enter')
    const save = async () => {
      await card.getByRole('button', { name: 'Save', exact: true }).click()
      await card.getByText('Unsaved').waitFor({ state: 'detached' })
    }

    for (const [name, invalid, valid] of [['separator', 'ab', '│'], ['context_lines', '99', '1'], ['encodings', '{"*.txt": 3}', '{"*.txt": "gbk"}']]) {
      const control = card.locator(`[name="${name}"]`)
      await control.fill(invalid)
      assert.equal(await control.getAttribute('aria-invalid'), 'true')
      assert.ok(await card.getByRole('button', { name: 'Save', exact: true }).isDisabled())
      if (name === 'context_lines') await ui.shoot('settings', page.getByRole('dialog'))
      await control.fill(valid)
    }
    await card.getByRole('switch', { name: 'Require line content' }).press('Space')
    await card.getByRole('switch', { name: 'Undo tool' }).uncheck()
    await card.getByRole('switch', { name: 'Search tool' }).uncheck()
    await save()

    const { results, requests } = await ui.web.turn(session, 'Again', [call('read', { file_path: 'a' }), call('grep', { pattern: 'one' })])
    const tools = new Map(requests[0].body.tools.map(({ function: tool }) => [tool.name, tool.description]))
    assert.match(results[0].text, /\n\w+│one/)
    assert.match(tools.get('edit'), /a whole row as shown, "ab│its text"/)
    assert.ok(!tools.has('undo_last_edit'))

    for (const reset of await card.getByRole('button', { name: /^Reset/ }).elementHandles()) await reset.click()
    await save()
    assert.match((await ui.web.turn(session, 'Once more', [call('read', { file_path: 'a' })])).results[0].text, /\n\w+\|one/)

    // The built-in grep answered while ours was off.
    await page.keyboard.press('Escape')
    await (await ui.expand(ui.card('grep'))).locator('.lw-body').getByText('one').waitFor()
  })
})
