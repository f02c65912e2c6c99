// The review tab, in the real `dsh web` and a real browser.
import assert from 'node:assert/strict'
import { join } from 'node:path'
import { after, before, test } from 'node:test'
import { pluginRow } from '../../harness/driver/headless.js'
import { startWeb } from '../../harness/driver/web.js'
import { bash, call, read, slashCommand, swap, write } from '../support/dsh.js'
import { commitAll } from '../support/git.js'
import { numberedLines, scratchFolder } from '../support/scratch.js'
import { skip, startBrowser, suite } from '../web/browser.js'

const CLIENT = `import { config } from './config.ts'

export async function fetchOrders(customer: string) {
  const url = \`\${config.api}/orders?customer=\${customer}\`
  const response = await fetch(url)
  if (!response.ok) throw new Error('Request failed')
  return response.json()
}

export function formatPrice(cents: number) {
  return '$' + cents / 100
}
`
const TEXT = numberedLines(20)

suite('the review tab', { skip }, () => {
  let ui
  before(async () => (ui = await startBrowser()))
  after(() => ui?.stop())

  const tab = () => ui.card('review')
  const idle = () => tab().and(ui.page.locator('[aria-busy=false]')).waitFor()
  const openTab = async (name = 'Review') => {
    await ui.page.getByRole('tab', { name }).click()
    await idle()
  }
  const button = (action, scope = tab()) => scope.locator(`[data-action=${action}]`).first()
  const click = async (action, scope) => {
    await button(action, scope).click()
    await idle()
  }
  const press = async (...keys) => {
    for (const key of keys) {
      await ui.page.keyboard.press(key)
      await idle()
    }
  }
  const file = (path) => tab().locator(`[data-path="${path}"]`)
  const says = (text) => tab().getByText(text).first().waitFor()
  const post = async (payload, headers) => {
    const body = JSON.stringify({
      type: 'client-request',
      rpcId: 'test',
      method: 'review',
      payload,
    })
    return fetch(`${ui.web.url}/linework/review`, {
      method: 'POST',
      body,
      headers: { 'content-type': 'application/json', ...headers },
    })
  }
  const ask = async (sessionId, operation, args) =>
    (await (await post({ sessionId, operation, args })).json()).result.value
  const shoot = (name) => ui.shoot(`review-${name}`, ui.page)
  const viewport = { width: 1200, height: 900 }

  test('keeps and reverts by mouse and keyboard, tells the model, and keeps its decisions through a restart', async () => {
    const project = scratchFolder({
      'src/client.ts': CLIENT,
      'src/config.ts': "export const config = {\n  api: '/api',\n}\n",
      '.env': 'KEY=old\n',
    })
    commitAll(project.root)
    const sessionId = await ui.start(
      project,
      'Orders hang when the server is slow. Give up after five seconds.',
      [
        read('src/client.ts'),
        read('src/config.ts'),
        swap(
          'src/client.ts',
          'fetch(url)',
          'fetch(url, { signal: AbortSignal.timeout(config.timeoutMs) })',
        ),
        swap('src/config.ts', "'/api',", "'/api',\n  timeoutMs: 5000,"),
      ],
      { viewport: { width: 1200, height: 880 } },
    )
    await openTab()
    await ui.web.turn(sessionId, 'Prices show as $4.5. Always print two decimals.', [
      swap('src/client.ts', "'$' + cents / 100", "'$' + (cents / 100).toFixed(2)"),
    ])
    await says('Always print two decimals')
    await press('j')
    await shoot('files')
    await ui.web.turn(sessionId, 'Set the key <b data-injected>', [
      bash('echo KEY=$((40 + 2))hush > .env'),
    ])
    await says('Ignored or secret')
    assert.doesNotMatch(await ui.page.content(), /42hush/)

    await click('keep-file', file('.env'))
    await press('y', 'r')
    assert.equal(project.text('src/client.ts').includes('toFixed'), false)
    await press('u')
    assert.ok(project.text('src/client.ts').includes('toFixed'))
    await click('revert', file('src/config.ts'))
    assert.equal(project.text('src/config.ts').includes('timeoutMs'), false)
    await shoot('reverted')
    await ui.assertClean()

    const tree = project.tree()
    await ui.restart()
    await ui.open(sessionId, { viewport })
    await openTab()
    assert.deepEqual(await tab().locator('.lw-reason strong').allTextContents(), ['Turn 2'])
    assert.deepEqual(project.tree(), tree)
    const { requests } = await ui.web.turn(sessionId, 'Go on', [])
    assert.match(JSON.stringify(requests[0].body.messages), /The user [^"]*src\/config\.ts/)
  })

  test('undoes a turn after its preview, leaving out a file, and redoes it; all in Chinese at 420 px', async () => {
    const project = scratchFolder({ 'a.txt': TEXT, 'old.txt': 'old\n' })
    commitAll(project.root)
    const sessionId = await ui.start(
      project,
      'Spell the numbers out',
      [read('a.txt'), swap('a.txt', 'line 2\n', 'two\n'), swap('a.txt', 'line 18', 'eighteen')],
      { viewport },
    )
    await ui.web.turn(sessionId, 'Tidy up the old files', [
      bash('mv old.txt new.txt; echo notes > notes.txt'),
      swap('a.txt', 'two', 'deux'),
    ])
    await openTab()
    await tab().getByRole('button', { name: 'By turn' }).click()
    const turn = tab().locator('[data-turn="2"]')
    await says('Changed since, so it cannot be reverted')
    await shoot('turns')
    await click('undo-turn', turn)
    await says('$ mv old.txt new.txt')
    await shoot('preview')
    await tab().getByRole('checkbox', { name: 'notes.txt' }).uncheck()
    await click('confirm')
    assert.deepEqual(['old.txt', 'notes.txt'].map(project.text), ['old\n', 'notes\n'])
    assert.match(project.text('a.txt'), /two/)

    await ui.open(sessionId, { locale: 'zh-CN', viewport: { width: 420, height: 900 } })
    await openTab('审阅')
    await tab().getByRole('button', { name: '按轮次' }).click()
    await click('redo-turn')
    assert.match(project.text('a.txt'), /deux/)
    await click('revert-turn')
    await shoot('narrow-question')
    await press('Escape')
    await shoot('narrow')
    assert.ok(await tab().evaluate((element) => element.scrollWidth <= element.clientWidth))
    await ui.assertClean()
  })

  test('shows both halves of a move to another file, and goes back to a hunk whose revert is undone', async () => {
    const project = scratchFolder({ 'a.ts': CLIENT, 'b.ts': 'export const b = 1\n' })
    const move = call('edit', { file_path: 'a.ts', edits: [{ move: '@formatPrice', to: 'b.ts' }] })
    await ui.start(project, 'Move it', [read('a.ts'), move], { viewport })
    await openTab()
    assert.match(await file('a.ts').locator('.lw-move').innerText(), /b\.ts/)
    assert.match(await file('b.ts').locator('.lw-move').innerText(), /a\.ts/)
    await file('b.ts').getByText('in neither place').waitFor()
    await shoot('move')
    await press('j', 'j', 'r')
    await says('Reverted in b.ts')
    assert.equal(await tab().locator('.lw-move').count(), 0)
    await press('u')
    await file('b.ts').locator('.lw-hunk:focus').waitFor()
    await ui.assertClean()
  })

  test('refuses a stale click, a revert while the agent works or may not write, and another site', async () => {
    const project = scratchFolder({ a: TEXT })
    const sessionId = await ui.start(
      project,
      'Spell',
      [read('a'), swap('a', 'line 2\n', 'two\n'), swap('a', 'line 18', 'eighteen')],
      { viewport },
    )
    await openTab()
    const tree = project.tree()
    const choices = (await ask(sessionId, 'list', { byTurn: false })).value.files
    const revert = { sessionId, operation: 'revert', args: { choices } }
    const refusal = async () => (await ask(sessionId, 'revert', { choices })).refusal.reason
    assert.equal((await post(revert, { origin: 'http://elsewhere.invalid' })).status, 403)
    assert.equal((await ask(sessionId, 'revert', { choices: 'all' })).refusal.code, 'BAD_ARGUMENTS')
    const whileRunning = async () => {
      await says('The agent is at work')
      assert.equal(await refusal(), 'running')
      return { text: 'Done.' }
    }
    await ui.web.turn(sessionId, 'Think', [whileRunning])
    const permit = (mode) => slashCommand(ui.web, sessionId, `/permission ${mode}`)
    await permit('read-only')
    await says('permission mode does not allow')
    assert.equal(await refusal(), 'permission')
    await permit('workspace-write')

    // Another tab keeps the first hunk while this one's click is on its way.
    await ui.page.route('**/linework/review', async (route) => {
      if (route.request().postDataJSON().payload.operation === 'revert')
        await ask(sessionId, 'keep', { choices: [{ ...choices[0], hunks: [0] }] })
      await route.continue()
    })
    await click('revert')
    await says('has changed since it was shown')
    assert.deepEqual(project.tree(), tree)
    await ui.page.unrouteAll({ behavior: 'ignoreErrors' })
    await ui.assertClean()
  })

  test('draws a page of 1,000 changed files, and reverts those not drawn too', async () => {
    const names = Array.from(
      { length: 1000 },
      (_, index) => `f${String(index).padStart(3, '0')}.txt`,
    )
    const project = scratchFolder(
      Object.fromEntries(names.map((name) => [join('src', name), `${name}\n${TEXT}`])),
    )
    commitAll(project.root)
    await ui.start(
      project,
      'Rename',
      [bash("sed -i 's/line 9/nine/' src/*.txt"), write('long.txt', numberedLines(3000))],
      { viewport },
    )
    await openTab()
    await says('1001 files')
    assert.equal(await tab().locator('[data-path]').count(), 20)
    await tab().getByText('Show all of this file').click()
    await file('long.txt').getByText('line 3000').waitFor()
    await tab().getByRole('searchbox').fill('f999')
    await click('keep', file('src/f999.txt'))
    await tab().getByRole('searchbox').fill('')
    await says('1000 files')
    await click('revert-all')
    await shoot('many')
    await click('confirm')
    await says('Nothing is left to review')
    assert.deepEqual(
      names.filter((name) => project.text(join('src', name)).includes('nine')),
      ['f999.txt'],
    )
    await ui.assertClean()
  })

  test('finds the route of a later host', async () => {
    await ui.page.close()
    await ui.web.stop()
    const patch = [
      pluginRow(join(import.meta.dirname, 'later-connection.js')),
      { id: 'dsh-linework', inject: ['laterConnection'] },
    ]
    ui.web = await startWeb({ home: ui.home, patch })
    const project = scratchFolder()
    await ui.start(project, 'Write', [write('a', 'a\n')], { viewport })
    await openTab()
    assert.equal((await post({})).ok, false)
    await click('revert-file')
    assert.deepEqual(project.tree(), {})
  })
})
