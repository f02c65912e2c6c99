// Looks into a project's state, behind the tools' back.
import assert from 'node:assert/strict'
import { spawnSync } from 'node:child_process'
import { readdirSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { rgPath } from '@vscode/ripgrep'
import { openContext } from '../../src/hosts/library/context.ts'

/** Opens the project's store, and holds its lock while `work(store)` runs. */
export function inStore({ root, stateDir }, work) {
  const { store } = openContext({ root, stateDir })
  return store.exclusive(async () => work(store), assert.fail).finally(() => store.close())
}

/** Whether a file under `folder` has these words. Another process looks, because closing a database's file here would drop this one's locks on it. */
export function holds(folder, words) {
  const flags = ['--no-config', '-uuu', '--text', '--quiet', '--fixed-strings']
  const { status, stderr } = spawnSync(rgPath, [...flags, words, folder])
  assert.ok(status === 0 || status === 1, String(stderr))
  return status === 0
}

export const bytesUnder = (folder) =>
  readdirSync(folder, { recursive: true }).reduce(
    (total, name) => total + statSync(join(folder, name)).size,
    0,
  )
