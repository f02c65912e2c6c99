// The places that the package is installed from and into, all outside the checkout. Each is made once, on first use.
import { execFile } from 'node:child_process'
import { cpSync, existsSync, readdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { promisify } from 'node:util'
import { temporaryFolder } from '../../harness/driver/home.js'

const root = join(import.meta.dirname, '..', '..')
/** What the npm script and the test runner have set for this project. */
const NOT_INHERITED = /^(npm_(package|lifecycle|config_local_prefix)|NODE_TEST|LINEWORK_|GIT_)/
const environment = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !NOT_INHERITED.test(name)),
)

/** Gives `{ stdout, stderr }`, or throws with both. */
export function run(program, words, cwd, env = {}) {
  return promisify(execFile)(program, words, {
    cwd,
    env: { ...environment, ...env },
    maxBuffer: 2 ** 26,
  })
}

export const npm = (words, cwd, env) =>
  run(process.execPath, [process.env.npm_execpath, ...words], cwd, {
    npm_config_audit: 'false',
    npm_config_fund: 'false',
    ...env,
  })

function once(make) {
  let made
  return () => (made ??= make())
}

/** A repository that holds the work tree as it is now, committed or not. */
export const gitUrl = once(async () => {
  const folder = temporaryFolder('repository')
  const names = (
    await run('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard'], root)
  ).stdout.split('\0')
  for (const name of names)
    if (name && existsSync(join(root, name))) cpSync(join(root, name), join(folder, name))
  const identity = [
    '-c',
    'user.name=Test',
    '-c',
    'user.email=test@example.com',
    '-c',
    'commit.gpgsign=false',
  ]
  for (const words of [
    ['init'],
    ['add', '--all'],
    [...identity, 'commit', '--no-verify', '--message=Snapshot'],
  ])
    await run('git', words, folder)
  return `git+${pathToFileURL(folder)}`
})

/** A fresh clone after `npm install`, which builds it. */
export const builtCheckout = once(async () => {
  const folder = temporaryFolder('checkout')
  await run('git', ['clone', (await gitUrl()).replace('git+', ''), '.'], folder)
  await npm(['install'], folder)
  return folder
})

/** The tarball as it would be released, with every platform's grammars. */
export const tarball = once(async () => {
  const folder = temporaryFolder('tarball')
  await npm(['pack', '--pack-destination', folder], await builtCheckout())
  return join(folder, readdirSync(folder)[0])
})

/** A new npm project with these packages installed. */
export async function projectWith(...specifiers) {
  const folder = temporaryFolder('app')
  writeFileSync(join(folder, 'package.json'), JSON.stringify({ private: true, type: 'module' }))
  await npm(['install', ...specifiers], folder)
  return folder
}

export const tarballProject = once(async () => projectWith(await tarball()))

/** The path of another Node's binary, from the `node` package. */
export async function otherNode(version) {
  return join(
    await projectWith(`node@${version}`),
    'node_modules',
    'node',
    'bin',
    process.platform === 'win32' ? 'node.exe' : 'node',
  )
}
