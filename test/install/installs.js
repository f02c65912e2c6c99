// Every way to install Linework, run for real. It needs the npm registry and some minutes: `npm run test:install`.
import assert from 'node:assert/strict'
import { appendFileSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { runHeadless } from '../../harness/driver/headless.js'
import { runDsh, temporaryFolder } from '../../harness/driver/home.js'
import { scratchFolder } from '../support/scratch.js'
import {
  builtCheckout,
  gitUrl,
  npm,
  otherNode,
  projectWith,
  run,
  tarball,
  tarballProject,
} from './places.js'
import { binsOf, useBins, useLibrary, usePlugin } from './uses.js'

const plugin = (home, words, options) =>
  runDsh(home, ['plugin', '--profile', 'headless', ...words], options)

for (const [source, install] of Object.entries({
  'the tarball': tarballProject,
  'a git URL': async () => projectWith(await gitUrl()),
})) {
  test(`npm install from ${source} gives the bins and the library, with no dsh and no install script`, async () => {
    const project = await install()
    const { packages } = JSON.parse(readFileSync(join(project, 'package-lock.json'), 'utf8'))
    assert.deepEqual(
      Object.keys(packages).filter(
        (path) => path.includes('@deepseek-ai') || packages[path].hasInstallScript,
      ),
      [],
    )
    await useBins(project)
    await useLibrary(project)
  })
}

test(
  'npm install --global puts working bins on the path',
  { skip: process.platform === 'win32' && 'there the bins are shell shims' },
  async () => {
    const prefix = temporaryFolder('global')
    await npm(['install', '--global', '--prefix', prefix, await tarball()], prefix)
    assert.doesNotMatch(
      (
        await run(join(prefix, 'bin', 'linework'), ['doctor'], prefix, {
          LINEWORK_HOME: join(prefix, 'state'),
        })
      ).stdout,
      /^fail/m,
    )
  },
)

test('the tarball holds no sources or tests, and the licences of what it bundles', async () => {
  const [{ files }] = JSON.parse(
    (
      await npm(
        ['pack', '--dry-run', '--json', '--ignore-scripts', await tarball()],
        temporaryFolder('pack'),
      )
    ).stdout,
  )
  assert.deepEqual(
    files
      .map((file) => file.path)
      .filter(
        (path) =>
          !/^(dist\/|docs\/|locale\/|icon\.svg|README|LICENSE|CHANGELOG|SECURITY|package\.json|cordis\.patch\.yml)/.test(
            path,
          ),
      ),
    [],
  )
  assert.match(
    readFileSync(
      join(await tarballProject(), 'node_modules', 'dsh-linework', 'dist', 'licences.txt'),
      'utf8',
    ),
    /^valibot\n\nMIT License\n\nCopyright/m,
  )
})

test('the library is typed without dsh, for TypeScript 5 and for the compiler that builds it', async () => {
  const project = await projectWith(await tarball(), 'typescript@5', '@types/node@22')
  const consumer = `
    import { openWorkspace, type ErrorCode } from 'dsh-linework'
    const result = await (await openWorkspace({ root: '.', settings: { context_lines: 1 } })).session('a').call('read', { file_path: 'a.txt' })
    export const outcome: string[] | ErrorCode = result.ok ? result.value.anchors : result.code
    // @ts-expect-error: the value is typed, and not just any
    export const wrong: number = result.ok ? result.value.path : 0
    // @ts-expect-error: so are the settings
    await openWorkspace({ root: '.', settings: { context_lines: 'one' } })`
  writeFileSync(join(project, 'consumer.ts'), consumer)
  const compilerOptions = {
    strict: true,
    noEmit: true,
    skipLibCheck: false,
    module: 'nodenext',
    target: 'es2022',
    lib: ['es2022'],
    types: ['node'],
  }
  writeFileSync(
    join(project, 'tsconfig.json'),
    JSON.stringify({ compilerOptions, files: ['consumer.ts'] }),
  )
  for (const owner of [project, await builtCheckout()]) {
    const { stdout } = await run(
      process.execPath,
      [join(owner, 'node_modules', 'typescript', 'bin', 'tsc')],
      project,
    ).catch((error) => assert.fail(error.stdout))
    assert.equal(stdout, '')
  }
})

test('dsh plugin add takes the tarball with no flags, and removing it brings the built-ins back', async () => {
  const home = temporaryFolder('home')
  const workspace = scratchFolder({ 'a.txt': 'one\n' }).root
  const observe = async () => {
    const { requests, results } = await runHeadless({
      home,
      workspace,
      steps: [{ tool: 'read', args: { file_path: 'a.txt' } }],
    })
    return {
      tools: requests[0].body.tools,
      prompt: requests[0].body.messages[0],
      read: results[0].text,
    }
  }
  const builtIn = await observe()
  await plugin(home, ['add', await tarball()])
  await usePlugin(home)
  await plugin(home, ['remove', 'dsh-linework'])
  assert.deepEqual(await observe(), builtIn)
})

test('dsh plugin add takes a git URL after the one approval that it asks for', async () => {
  const home = temporaryFolder('home')
  const refusal = await plugin(home, ['add', await gitUrl()]).then(
    assert.fail,
    (error) => error.message,
  )
  const [approval] = /^.*dsh-linework@git\S+: true$/m.exec(refusal) ?? assert.fail(refusal)
  appendFileSync(
    join(home, 'profiles', 'headless', 'pnpm-workspace.yaml'),
    `\nallowBuilds:\n  ${approval.trim()}\n`,
  )
  await plugin(home, ['add', await gitUrl()])
  await usePlugin(home)
})

for (const [how, prefix] of Object.entries({ linked: '', copied: 'file:' })) {
  test(`dsh plugin add takes a built checkout, ${how}`, async () => {
    const home = temporaryFolder('home')
    await plugin(home, ['add', prefix + (await builtCheckout())])
    await usePlugin(home)
  })
}

test('the bins, the library and the plugin run on Node 22.19', async () => {
  const [node, project, home] = [
    await otherNode('22.19.0'),
    await tarballProject(),
    temporaryFolder('home'),
  ]
  await useBins(project, node)
  await useLibrary(project, node)
  await plugin(home, ['add', await tarball()], { node })
  await usePlugin(home, node)
})

test('a Node that is too old gets one clear line', async () => {
  const project = await tarballProject()
  for (const version of ['12', '20', '22.18']) {
    const node = await otherNode(version)
    const line = `Linework needs Node 22\\.19 or later in the 22 line, or Node 24 or later\\. This is v${version}[.\\d]+`
    for (const [, file] of binsOf(project))
      await assert.rejects(run(node, [file, '--help'], project), {
        code: 1,
        stdout: '',
        stderr: new RegExp(`^${line}\\r?\\n$`),
      })
    if (version !== '12')
      await assert.rejects(useLibrary(project, node), {
        stderr: new RegExp(`^Error: ${line}$`, 'm'),
      })
  }
})
