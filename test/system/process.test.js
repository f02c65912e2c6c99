import assert from 'node:assert/strict'
import { chmodSync, copyFileSync } from 'node:fs'
import { delimiter } from 'node:path'
import { test } from 'node:test'
import { runProcess } from '../../src/system/process/run.ts'
import { scratchFolder } from '../support/scratch.js'

const node = (code, options) =>
  runProcess([process.execPath, '-e', code], { timeoutMs: 60_000, ...options })

test('gives the output, the errors and the exit code, and passes input', async () => {
  const { exitCode, stdout, stderr } = await node(
    'process.stdin.pipe(process.stdout); console.error("é"); process.exitCode = 3',
    { input: '$(a) b' },
  )
  assert.deepEqual([exitCode, String(stdout), stderr], [3, '$(a) b', 'é\n'])
})

test('stops a program that takes too long, or is cancelled', async () => {
  const forever = 'setInterval(() => {}, 1000)'
  assert.equal((await node(forever, { timeoutMs: 50 })).exitCode, undefined)
  await assert.rejects(node(forever, { signal: AbortSignal.timeout(50) }), { name: 'TimeoutError' })
})

test('never runs a program from the current folder, even where PATH names it', async (context) => {
  const folder = scratchFolder()
  const planted = folder.path(process.platform === 'win32' ? 'planted.exe' : 'planted')
  copyFileSync(process.execPath, planted)
  chmodSync(planted, 0o755)
  const [cwd, { PATH }] = [process.cwd(), process.env]
  context.after(() => {
    process.chdir(cwd)
    process.env.PATH = PATH
  })
  process.chdir(folder.root)
  process.env.PATH = ['.', '', PATH].join(delimiter)
  await assert.rejects(
    runProcess(['planted', '--version'], { cwd: folder.root, timeoutMs: 60_000 }),
    { code: 'ENOENT' },
  )
  assert.equal((await runProcess([planted, '--version'], { timeoutMs: 60_000 })).exitCode, 0)
})
