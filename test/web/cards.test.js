// The cards, the commands and the settings, in the real `dsh web` in Chromium.
import assert from 'node:assert/strict'
import { existsSync } from 'node:fs'
import { after, afterEach, before, test } from 'node:test'
import { settingsSchema } from '../../src/settings.ts'
import { initRepository } from '../backstory/repository.js'
import { call, delegate, swap, toolsOf } from '../support/dsh.js'
import { anchorOf } from '../support/rows.js'
import { numberedLines, scratchFolder } from '../support/scratch.js'
import { skip, startBrowser, suite, texts } from './browser.js'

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

suite("dsh's web UI", { skip }, () => {
  let ui
  before(async () => (ui = await startBrowser()))
  afterEach(() => ui.assertClean())
  after(() => ui?.stop())

  test('read and search show numbered, anchored, highlighted rows, with the matches marked', async () => {
    const project = scratchFolder({
      'src/greet.ts': GREET,
      'long.txt': numberedLines(60),
      'empty.txt': '',
      'slow.txt': `${'a'.repeat(60)}!\n`,
    })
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
    assert.deepEqual(await texts(read.locator('.lw-row').nth(1), '> *'), [
      '2',
      anchorOf(rows, "  en: 'Hello',"),
      "  en: 'Hello',",
    ])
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
    const project = scratchFolder({
      'src/greet.ts': GREET,
      'list.txt': numberedLines(12),
      'old.txt': Buffer.from('d6d00a', 'hex'),
    })
    const session = await ui.start(project, 'Change things', [
      [
        call('read', { file_path: 'src/greet.ts' }),
        call('read', { file_path: 'list.txt' }),
        call('read', { file_path: 'old.txt', encoding: 'gbk' }),
      ],
      (results) =>
        call('edit', {
          edits: [
            {
              file_path: 'src/greet.ts',
              old_string: "', ' + name",
              new_string: "', ' + name.trim()",
            },
            {
              file_path: 'src/greet.ts',
              old_string: "'Bonjour',",
              new_string: "'Salut',\n  de: 'Hallo',",
            },
            {
              file_path: 'list.txt',
              delete: `${anchorOf(results.at(-2), 'line 4')}-${anchorOf(results.at(-2), 'line 8')}`,
            },
            { file_path: 'old.txt', old_string: '中', new_string: '中文' },
          ],
        }),
      (results) => (
        assert.doesNotMatch(results.at(-1).text, /line 6/),
        call('write', { file_path: 'big.txt', content: numberedLines(1000) })
      ),
      call('undo_last_edit', {}),
      swap('src/greet.ts', "en: 'Hi',", "en: 'Hey',"),
    ])
    const check = async () => {
      const edit = await ui.expand(ui.card('edit').first())
      assert.equal(await edit.locator('[data-disclosure-row]').textContent(), 'Edit3 files+4−8')
      const [greet, list, old] = ['src/greet.ts', 'list.txt', 'old.txt'].map((name) =>
        edit.locator('.lw-panel', { hasText: name }),
      )
      assert.deepEqual(await texts(list, '[data-sign="-"] .lw-code'), [
        'line 4',
        'line 5',
        'line 6',
        'line 7',
        'line 8',
      ])
      assert.deepEqual(await texts(greet, '[data-sign="-"] mark'), ['Bonjour'])
      assert.equal((await texts(greet, '[data-sign="+"] mark')).at(-1), '.trim()')
      assert.deepEqual(await texts(old, '.lw-code'), ['中', '中文'])
      return edit
    }
    await ui.shoot('edit', await check())

    const write = await ui.expand(ui.card('write'))
    await ui.shoot('write', write)
    await write.getByRole('button', { name: 'Show 980 more lines' }).click()
    assert.equal(await write.locator('[data-sign="+"]').count(), 1000)
    const undo = await ui.expand(ui.card('undo_last_edit'))
    assert.equal(await undo.locator('.lw-banner').textContent(), 'big.txtdeleted−1000')
    await ui.shoot('undo-tool', undo)

    const refusal = await ui.expand(ui.card('edit').nth(1))
    assert.match(
      await refusal.locator('[data-disclosure-row]').textContent(),
      /Nothing was written · .*src\/greet\.ts/,
    )
    await ui.shoot('refusal', refusal)

    await ui.restart()
    await ui.open(session)
    await check()
  })

  test('a diff hides no change: far into a long line, or in a character that has no shape', async () => {
    const path = `.config/${'deep/'.repeat(30)}notes (1).md`
    const project = scratchFolder({ [path]: `${'😀 word '.repeat(100)}old end\nplain\n` })
    await ui.start(project, 'Change things', [
      call('read', { file_path: path }),
      call('edit', {
        file_path: path,
        edits: [
          { old_string: 'old', new_string: 'new' },
          { old_string: 'plain', new_string: 'plain \u202eabc' },
        ],
      }),
    ])
    const edit = await ui.expand(ui.card('edit'))
    const [long, reordered] = await texts(edit, '[data-sign="+"] .lw-code')
    assert.match(long, /^….{30,40}new end$/u)
    assert.equal(reordered, 'plain U+202Eabc')
    await ui.shoot('hidden-changes', edit)
  })

  test('the patch tools show what they would do, did, skipped and refused', async () => {
    const project = scratchFolder({
      'src/greet.ts': GREET,
      'run.sh': 'echo hi\n',
      'logo.png': Buffer.alloc(4),
    })
    const patch = `diff --git a/src/greet.ts b/src/hello.ts
rename from src/greet.ts
rename to src/hello.ts
--- a/src/greet.ts
+++ b/src/hello.ts
@@ -2,3 +2,3 @@
   en: 'Hello',
-  fr: 'Bonjour',
+  fr: 'Salut',
 }
diff --git a/run.sh b/run.sh
old mode 100644
new mode 100755
diff --git a/logo.png b/logo.png
Binary files a/logo.png and b/logo.png differ
`
    const conflicting = '--- a/run.sh\n+++ b/run.sh\n@@ -1 +1 @@\n-echo bye\n+echo ciao\n'
    await ui.start(project, 'Patch', [
      ...['stat', 'dry_run', 'reverse', 'apply'].map((name) => call(`patch_${name}`, { patch })),
      call('patch_apply', { patch: conflicting }),
    ])
    const cards = {}
    for (const name of ['stat', 'dry_run', 'reverse', 'apply'])
      await ui.shoot(
        `patch-${name}`,
        (cards[name] = await ui.expand(ui.card(`patch_${name}`).first())),
      )
    assert.deepEqual(await texts(cards.stat, 'li'), [
      'src/greet.ts →src/hello.tsrenamed+1−1',
      'run.sh',
      'logo.png',
    ])
    assert.deepEqual(await texts(cards.reverse, '[data-sign="+"]'), ["+  fr: 'Bonjour',"])
    assert.match(await cards.dry_run.locator('.lw-outcome').textContent(), /^not written\+1−1/)
    assert.match(await cards.apply.locator('.lw-outcome').textContent(), /^\+1−11 skipped/)
    for (const card of [cards.dry_run, cards.apply]) {
      assert.deepEqual(await texts(card, 'mark'), ['Bonjour', 'Salut'])
      await card.getByText('Mode 644 → 755').waitFor()
      await card.getByText('Skipped: logo.png').waitFor()
    }
    const conflict = await ui.expand(ui.card('patch_apply').nth(1))
    assert.match(await conflict.locator('.lw-body').textContent(), /^Nothing was written.*run\.sh/s)
    await ui.shoot('patch-conflict', conflict)
  })

  test('the syntax tools and the language server use the same cards', async () => {
    const project = scratchFolder({
      'a.py':
        'def area(side: int):\n    return side * side\n\n\ndef half():\n    return area(1) / 2\n',
      'b.py': 'from a import area\n\nprint(area("2"))\n',
    })
    const rewrite = { pattern: 'print($A)', rewrite: 'print($A, flush=True)', path: '.' }
    const lsp = (operation, more) =>
      call('lsp', { operation, file_path: 'a.py', at: '1', symbol: 'area', ...more })
    await ui.start(project, 'Refactor', [
      call('read', { file_path: 'a.py', outline: true }),
      call('ast_grep', { pattern: 'area($A)' }),
      call('ast_edit', { ...rewrite, dry_run: true }),
      call('ast_edit', rewrite),
      lsp('references'),
      call('lsp', { operation: 'diagnostics', file_path: 'b.py' }),
      lsp('hover'),
      lsp('rename', { new_name: 'surface' }),
      swap('a.py', 'half():', 'half(:'),
    ])
    const open = async (tool, index, name) => {
      const card = await ui.expand(ui.card(tool).nth(index))
      await ui.shoot(name, card)
      return card
    }
    assert.deepEqual(await texts(await open('read', 0, 'outline'), '.lw-number'), ['1', '5'])
    assert.deepEqual(await texts(await open('ast_grep', 0, 'ast-grep'), 'mark'), [
      'area(1)',
      'area("2")',
    ])
    for (const index of [0, 1])
      assert.deepEqual(await texts(await open('ast_edit', index, 'ast-edit'), 'mark'), [
        ', flush=True',
      ])
    assert.deepEqual(await ui.card('ast_edit').locator('.lw-outcome').allTextContents(), [
      'not written+1−1',
      '+1−1',
    ])
    assert.deepEqual(await texts(await open('lsp', 0, 'references'), 'mark'), Array(4).fill('area'))
    assert.match(
      await (await open('lsp', 1, 'diagnostics')).locator('.lw-row .lw-note').textContent(),
      /cannot be assigned/,
    )
    assert.match(
      await (await open('lsp', 2, 'hover')).locator('pre').textContent(),
      /def area\(side: int\)/,
    )
    assert.deepEqual(
      await texts(await open('lsp', 3, 'rename'), '[data-sign="+"] mark'),
      Array(4).fill('surface'),
    )
    assert.match((await texts(await open('edit', 0, 'syntax-error'), '.lw-note')).join(), /syntax/i)
  })

  test('a click on the backstory gutter opens the commit, the prompt and the explanation, as text', async () => {
    const project = scratchFolder({ 'src/greet.ts': GREET })
    const sha = initRepository(project.root).commit(
      `Greet in French\n\nFor the launch in Lyon. ${MARKUP}`,
    )
    await ui.start(project, `Add German ${MARKUP}`, [
      call('read', { file_path: 'src/greet.ts' }),
      swap('src/greet.ts', "'Bonjour',", "'Bonjour',\n  de: 'Hallo',"),
      call('backstory', { path: 'src/greet.ts', history: true }),
      call('backstory_remember', {
        path: 'src/greet.ts',
        notes: [{ line: 4, explanation: `Berlin asked for it. ${MARKUP}` }],
      }),
    ])
    const tool = await ui.expand(ui.card('backstory'))
    const gutter = [`${sha.slice(0, 8)}Greet in French`, `Turn 1Add German ${MARKUP}`]
    assert.deepEqual(await texts(tool, '.lw-gutter'), [...gutter, gutter[0]])
    await ui.shoot('backstory-tool', tool)
    await ui.shoot('remember', await ui.expand(ui.card('backstory_remember')))

    const command = await ui.command('/backstory src/greet.ts:2-4')
    assert.deepEqual(await texts(command, '.lw-code'), [
      "  en: 'Hello',",
      "  fr: 'Bonjour',",
      "  de: 'Hallo',",
    ])
    await command.locator('.lw-gutter').first().click()
    await command.locator('.lw-gutter').last().press('Enter')
    assert.deepEqual(await texts(command, '.lw-record p'), [
      `Greet in French\n\nFor the launch in Lyon. ${MARKUP}`,
      `Prompt: Add German ${MARKUP}`,
      `Berlin asked for it. ${MARKUP}`,
    ])
    await ui.shoot('backstory-command', command)
    assert.match(
      await (await ui.command('/backstory nowhere.ts')).textContent(),
      /nowhere\.ts does not exist/,
    )
  })

  test('/undo takes back a turn with its subagent, and /changes lists the turns', async () => {
    const project = scratchFolder({ 'src/greet.ts': GREET, 'notes.txt': 'one\n' })
    initRepository(project.root).commit('Start')
    const session = await ui.start(project, `Add German ${MARKUP}`, [
      call('read', { file_path: 'src/greet.ts' }),
      swap('src/greet.ts', "'Bonjour',", "'Bonjour',\n  de: 'Hallo',"),
    ])
    const afterFirst = project.text('src/greet.ts')
    await ui.web.turn(session, 'Trim the name, and write it up', [
      swap('src/greet.ts', '+ name', '+ name.trim()'),
      delegate('Write the docs'),
      call('write', { file_path: 'docs/greet.md', content: '# Greeting\n\nNames are trimmed.\n' }),
      { text: 'Written.' },
      swap('src/greet.ts', 'name.trim()', 'name.trimEnd()'),
      call('bash', { command: 'echo two >> notes.txt', description: 'Add a note' }),
    ])
    const preview = await ui.command('/undo')
    assert.equal(project.text('notes.txt'), 'one\ntwo\n')
    assert.deepEqual(await texts(preview, '.lw-shell'), ['$ echo two >> notes.txt'])
    await preview.getByRole('checkbox', { name: 'notes.txt' }).uncheck()
    await ui.shoot('undo-preview', preview)
    await preview.getByRole('button', { name: 'Undo the chosen files' }).click()
    const undo = ui.card('/undo').nth(1)
    await undo.getByText('/redo 2').waitFor()
    assert.deepEqual(
      [project.text('src/greet.ts'), project.text('notes.txt'), existsSync(project.path('docs'))],
      [afterFirst, 'one\ntwo\n', false],
    )
    assert.deepEqual(await texts(undo, '.lw-banner'), [
      'Left as they are, as you chose:',
      'src/greet.ts+1−1',
      'docs/greet.mddeleted−3',
    ])
    await ui.shoot('undo-command', undo)
    await undo.getByRole('button', { name: 'Redo', exact: true }).click()
    await ui.card('/redo').getByText('docs/greet.md').waitFor()
    assert.ok(existsSync(project.path('docs/greet.md')))
    await ui.command('/undo 2 --yes')

    const changes = await ui.command('/changes')
    assert.deepEqual(await texts(changes, '.lw-banner'), [
      'Turn 2Trim the name, and write it upundone',
      `Turn 1Add German ${MARKUP}`,
    ])
    assert.deepEqual(await texts(changes, 'li'), [
      'src/greet.ts+1−1',
      'docs/greet.mdcreated+3',
      'notes.txt+1',
      'src/greet.ts+1',
    ])
    await ui.shoot('changes', changes)

    project.put('src/greet.ts', project.text('src/greet.ts').replace('Hallo', 'Moin'))
    const conflict = await ui.command('/undo 1')
    assert.ok(await conflict.getByRole('checkbox').isDisabled())
    assert.match(await conflict.locator('li').textContent(), /^src\/greet\.tshas changed since/)
    assert.equal(await conflict.locator('.lw-action').count(), 0)
    await ui.shoot('undo-conflict', conflict)

    await ui.web.turn(session, 'There and back', [
      swap('src/greet.ts', 'Hello', 'Hi'),
      swap('src/greet.ts', 'Hi', 'Hello'),
    ])
    const empty = await ui.command('/undo')
    assert.match(await empty.textContent(), /Turn 3 · nothing to take back/)
    assert.doesNotMatch(await empty.textContent(), /redo/i)
  })

  test('markup in a file or a path stays text, and the cards speak Chinese with the host', async () => {
    const name = `${MARKUP}.html`
    const project = scratchFolder({ [name]: `${MARKUP}\n` })
    await ui.start(
      project,
      'Go',
      [
        call('read', { file_path: name }),
        call('grep', { pattern: '<img' }),
        swap(name, 'alert(1)', 'alert(2)'),
        swap(name, '<b data-injected>', ''),
      ],
      { locale: 'zh-CN' },
    )
    for (const [tool, title] of [
      ['read', '读取'],
      ['grep', '搜索'],
      ['edit', '编辑'],
    ]) {
      const card = await ui.expand(ui.card(tool).first())
      assert.equal(await card.locator('.lw-banner .lw-path').textContent(), name)
      assert.equal(await card.locator('.lw-code').first().textContent(), MARKUP)
      await card.getByText(title, { exact: true }).waitFor()
    }
    assert.equal(
      await (await ui.expand(ui.card('edit').nth(1))).locator('.lw-banner').textContent(),
      '未写入任何内容',
    )
    await ui.shoot('chinese', ui.card('edit').first())

    const settings = await ui.openSettings('设置', '插件')
    for (const label of await texts(settings, 'label')) assert.match(label, /\p{Script=Han}/u)
    await ui.shoot('settings-chinese', ui.page.getByRole('dialog'))
  })

  test('a setting saved in the card holds from the next call, and an invalid one cannot be saved', async () => {
    const project = scratchFolder({ a: 'one\n' })
    const session = await ui.start(project, 'Hello', [])
    const { page } = ui
    const card = await ui.openSettings('Settings', 'Plugins')
    const names = Object.entries(settingsSchema.entries).flatMap(([name, { wrapped }]) =>
      wrapped.entries ? Object.keys(wrapped.entries).map((member) => `${name}.${member}`) : name,
    )
    assert.deepEqual(
      await card
        .locator('[name]')
        .evaluateAll((controls) => controls.map((control) => control.name)),
      names,
    )
    const save = async () => {
      await card.getByRole('button', { name: 'Save', exact: true }).click()
      await card.getByText('Unsaved').waitFor({ state: 'detached' })
    }

    for (const [name, invalid, valid] of [
      ['separator', 'ab', '│'],
      ['context_lines', '99', '1'],
      ['encodings', '{"*.txt": 3}', '{"*.txt": "gbk"}'],
    ]) {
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

    const { results, requests } = await ui.web.turn(session, 'Again', [
      call('read', { file_path: 'a' }),
      call('grep', { pattern: 'one' }),
    ])
    const tools = toolsOf(requests[0])
    assert.match(results[0].text, /\n\w+│one/)
    assert.match(tools.edit.description, /a whole row as shown, "ab│its text"/)
    assert.ok(!tools.undo_last_edit)

    for (const reset of await card.getByRole('button', { name: /^Reset/ }).elementHandles())
      await reset.click()
    await save()
    assert.match(
      (await ui.web.turn(session, 'Once more', [call('read', { file_path: 'a' })])).results[0].text,
      /\n\w+\|one/,
    )

    // The built-in grep answered while ours was off.
    await page.keyboard.press('Escape')
    await (await ui.expand(ui.card('grep'))).locator('.lw-body').getByText('one').waitFor()
  })
})
