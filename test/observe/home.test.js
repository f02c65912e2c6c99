// The home folder as the root, with the state folder inside it, as it is by default.
import assert from 'node:assert/strict'
import { existsSync, truncateSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { MAX_FILE_BYTES } from '../../src/history/observe/limits.ts'
import { linework } from '../support/cli.js'
import { commitAll } from '../support/git.js'
import { scratchFolder } from '../support/scratch.js'
import { bytesUnder } from '../support/store.js'

function throwawayHome() {
  const home = scratchFolder({
    '.bashrc': 'alias l=ls\n',
    '.ssh/id_ed25519': 'HIDDEN key\n',
    '.cache/thumbnail': 'cached\n',
    'Videos/film.mkv': '',
    'code/app/main.js': 'main()\n',
    'code/app/.gitignore': 'node_modules/\n',
    'code/app/node_modules/x/index.js': 'x\n',
  })
  truncateSync(home.path('Videos/film.mkv'), 64 * MAX_FILE_BYTES)
  commitAll(home.path('code/app'))
  const unset = { LINEWORK_HOME: undefined, DSH_HOME: undefined, XDG_STATE_HOME: undefined }
  const env = { ...unset, HOME: home.root, USERPROFILE: home.root }
  const cli = async (words) => {
    const { status, stdout, stderr } = await linework(home, words, { env })
    assert.equal(status, 0, stderr)
    return stdout + stderr
  }
  return { ...home, cli, run: (script) => cli(['run', 'sh', '-c', script]) }
}

test('in the home folder, our store is left out, what is not copied is named, and the rest comes back', async () => {
  const home = throwawayHome()
  assert.match(await home.run('echo more >> .bashrc'), /^linework: #1 Changed 1 file: \.bashrc\n$/)
  const state = home.path('.dsh/plugins/dsh-linework')
  assert.ok(existsSync(join(state, 'stores')))
  // Each of these writes to the store, and the last one does so during a command.
  for (let repeat = 0; repeat < 2; repeat++) assert.equal(await home.run('true'), '')
  assert.equal(await home.run(`echo x > '${state}/stores/stray'`), '')

  const answer = await home.run('rm -rf .bashrc .ssh .cache Videos code')
  assert.match(answer, /#2 Changed 4 files/)
  const { entries } = JSON.parse(await home.cli(['log', '--json']))
  assert.deepEqual(entries[0].missed.map(({ path, reason }) => `${path}: ${reason}`).toSorted(), [
    '.cache: ignored-folder',
    'Videos/film.mkv: too-large',
    'code/app/.git: repository',
    'code/app/node_modules: ignored-folder',
  ])
  assert.doesNotMatch(await home.cli(['show', '2']), /HIDDEN/)
  assert.match(await home.cli(['undo', '2']), /Incomplete.*film\.mkv \(too large/)
  assert.deepEqual(['.bashrc', '.ssh/id_ed25519', 'code/app/main.js'].map(home.text), [
    'alias l=ls\nmore\n',
    'HIDDEN key\n',
    'main()\n',
  ])
  assert.ok(bytesUnder(state) < MAX_FILE_BYTES)
})
