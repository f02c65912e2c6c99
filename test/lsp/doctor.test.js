import assert from 'node:assert/strict'
import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { linework } from '../support/cli.js'
import { scripted } from './support.js'

async function examine(project, servers, env) {
  const off = ['typescript', 'python', 'go', 'c'].map((name) => [name, { command: [] }])
  const settings = { lsp: { servers: { ...Object.fromEntries(off), ...servers } } }
  mkdirSync(project.stateDir, { recursive: true })
  writeFileSync(join(project.stateDir, 'settings.json'), JSON.stringify(settings))
  const { status, stdout } = await linework(project, ['doctor', '--json'], { env })
  const check = JSON.parse(stdout).checks.find(({ name }) => name === 'servers')
  return `${status} ${check.status} ${check.detail}`
}

test('doctor starts each server outside the project, and names one that exits at once', async (context) => {
  const serversOf = ({ command }) => ({
    rust: { command: [] },
    toy: { command, extensions: ['toy'] },
  })
  const working = await scripted(context, {})
  assert.equal(await examine(working, serversOf(working)), '0 ok Found: toy.')
  assert.ok(!working.events('start')[0].cwd.startsWith(working.root))

  const broken = await scripted(context, {}, { crash: true })
  assert.match(
    await examine(broken, serversOf(broken)),
    /^1 fail The toy server .*exit code 3: Error: no toolchain/,
  )

  writeFileSync(join(broken.base, 'rust-analyzer'), '#!/bin/sh\nexit 1\n', { mode: 0o755 })
  assert.match(
    await examine(broken, {}, { PATH: broken.base }),
    /^0 warn The rust server .*exit code 1/,
  )
})
