// The real `dsh web` in a real Chromium. Without one the tests are skipped, unless LINEWORK_REQUIRE_BROWSER is set.
import assert from 'node:assert/strict'
import { existsSync, mkdirSync, writeFileSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { describe, test } from 'node:test'
import { homeWithPlugin } from '../../harness/driver/home.js'
import { startWeb } from '../../harness/driver/web.js'
import { pathWithServers, PATIENT } from '../lsp/support.js'
import { equipment } from '../support/cli.js'

const { chromium } = equipment('playwright-core')

const onPath = ['chromium', 'chromium-browser', 'google-chrome'].flatMap((name) =>
  process.env.PATH.split(delimiter).map((folder) => join(folder, name)),
)
const executablePath = (
  process.env.LINEWORK_BROWSER ? [process.env.LINEWORK_BROWSER] : onPath
).find((path) => existsSync(path))
const MISSING = 'the browser tests need Chromium on PATH, or its path in LINEWORK_BROWSER'
if (!executablePath && process.env.LINEWORK_REQUIRE_BROWSER)
  throw new Error(`Cannot go on: ${MISSING}.`)

export const skip = !executablePath && `skipped: ${MISSING}`

/** The summary counts a skipped test, but not a skipped suite. */
export const suite = skip ? test : describe

export const texts = (card, selector) => card.locator(selector).allTextContents()

const OFFLINE = [
  '--disable-gpu',
  '--disable-quic',
  '--no-first-run',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
]

/** `settings` are Linework's, and `path` is a folder of programs that the host finds first. */
export async function startBrowser({ settings = PATIENT, path } = {}) {
  const home = await homeWithPlugin('web')
  writeFileSync(join(home, 'settings.yaml'), JSON.stringify({ 'dsh-linework': settings }))
  const browser = await chromium.launch({ executablePath, args: OFFLINE })
  const env = { PATH: [path, pathWithServers()].filter(Boolean).join(delimiter) }
  const errors = []
  let page
  const ui = {
    home,
    web: await startWeb({ home, env }),
    get page() {
      return page
    },

    /** Starts a session in `project`, with one turn if there is a prompt, and opens it. */
    async start(project, prompt, steps, options) {
      const { workspace } = await ui.web.request('workspace.create', { path: project.root })
      const { sessionId } = await ui.web.request('session.create', {
        workspaceId: workspace.workspaceId,
      })
      if (prompt) await ui.web.turn(sessionId, prompt, steps)
      await ui.open(sessionId, options)
      return sessionId
    },

    /** `prepare` gets the page before it loads. The other options are Playwright's. */
    async open(sessionId, { prepare, ...options } = {}) {
      await page?.close()
      page = await browser.newPage({
        viewport: { width: 1200, height: 2400 },
        locale: 'en-US',
        ...options,
      })
      page.setDefaultTimeout(Number(process.env.LINEWORK_BROWSER_TIMEOUT ?? 60_000))
      page.on('console', (message) => message.type() === 'error' && errors.push(message.text()))
      page.on('pageerror', (error) => errors.push(error.stack))
      const welcome = page.getByRole('button', { name: /^(Continue|继续)$/ })
      await page.addLocatorHandler(welcome, () => welcome.click())
      await page.addInitScript(
        (id) => localStorage.setItem('dsh.sessions.current', JSON.stringify({ sessionId: id })),
        sessionId,
      )
      await prepare?.(page)
      await page.goto(ui.web.url)
    },

    card: (name) => page.locator(`[data-linework="${name}"]`),

    /** Opens a card by keyboard. */
    async expand(card) {
      await card.locator('[data-disclosure-row][aria-expanded=false]').press('Enter')
      await card.locator('.lw-body').waitFor()
      return card
    },

    /** Types a slash command, and returns its card once it has ended. */
    async command(line) {
      const cards = ui.card(line.split(' ')[0])
      const index = await cards.count()
      const composer = page.locator('textarea').last()
      await composer.fill(`${line} `)
      await composer.press('Enter')
      await cards.nth(index).and(page.locator(':not([data-state=running])')).waitFor()
      return cards.nth(index)
    },

    /** Takes the names of the host's two buttons on the way. */
    async openSettings(...buttons) {
      // Without a GPU, the dialog's blurred backdrop is slow to draw on a tall page.
      await page.setViewportSize({ width: 1100, height: 800 })
      for (const name of buttons) await page.getByRole('button', { name, exact: true }).click()
      await ui
        .card('settings')
        .getByRole('button', { name: /Linework/ })
        .press('Enter')
      return ui.card('settings')
    },

    /** With LINEWORK_SCREENSHOTS set to a folder, saves the element in both themes. */
    async shoot(name, element) {
      const folder = process.env.LINEWORK_SCREENSHOTS
      if (!folder) return
      mkdirSync(folder, { recursive: true })
      for (const colorScheme of ['dark', 'light']) {
        await page.emulateMedia({ colorScheme })
        await element.screenshot({
          path: join(folder, `${name}-${colorScheme}.png`),
          animations: 'disabled',
        })
      }
    },

    /** The page has logged no error, and no markup from a test has become an element. */
    async assertClean() {
      assert.equal(await page.locator('[data-injected]').count(), 0)
      assert.deepEqual(errors.splice(0), [])
    },

    async restart() {
      await page.close()
      await ui.web.stop()
      ui.web = await startWeb({ home, env })
    },

    async stop() {
      await browser.close()
      await ui.web.stop()
    },
  }
  return ui
}
