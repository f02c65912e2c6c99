// The docs' examples are run, and their references are held to the code.
import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs'
import { delimiter, dirname, join } from 'node:path'
import { test } from 'node:test'
import { parseSettings } from '../../src/settings.ts'
import { environmentFor } from '../support/cli.js'
import { commitAll, git } from '../support/git.js'
import { scratchFolder } from '../support/scratch.js'

const checkout = join(import.meta.dirname, '..', '..')
const page = (name) => readFileSync(join(checkout, name), 'utf8')
const blocksOf = (name, language) =>
  Array.from(
    page(name).matchAll(new RegExp(`^\`\`\`${language}\n([^]*?)^\`\`\``, 'gm')),
    (match) => match[1],
  )

const PAGES = [
  'README.md',
  'README.zh.md',
  'CONTRIBUTING.md',
  'CHANGELOG.md',
  'SECURITY.md',
  ...readdirSync(join(checkout, 'docs'))
    .filter((file) => file.endsWith('.md'))
    .map((file) => `docs/${file}`),
]
const GREET = 'def greet():\n    return "hello"\n'

/** The project that the examples start from: a repository with `greet.py`, and the package installed. */
function exampleProject() {
  const project = scratchFolder({ 'greet.py': GREET })
  commitAll(project.root)
  const modules = join(project.base, 'node_modules')
  mkdirSync(join(modules, '.bin'), { recursive: true })
  symlinkSync(checkout, join(modules, 'dsh-linework'))
  for (const bin of ['linework', 'dsh-patch']) {
    writeFileSync(
      join(modules, '.bin', bin),
      `#!/bin/sh\nexec "${process.execPath}" "${checkout}/dist/${bin}.cjs" "$@"\n`,
      { mode: 0o755 },
    )
  }
  const env = environmentFor(project, {
    PATH: [join(modules, '.bin'), process.env.PATH].join(delimiter),
  })
  const run = (program, ...args) =>
    execFileSync(program, args, { cwd: project.root, env, encoding: 'utf8' })
  return {
    ...project,
    shell: (script) => run('bash', '-eo', 'pipefail', '-c', `exec 2>&1\n${script}`),
    node: (code) => run(process.execPath, '--input-type=module', '-e', code),
  }
}

const withoutTimes = (text) => text.replace(/\d{4}-\d\d-\d\d(?: \d\d:\d\d:\d\d)?/g, 'TIME')
const SESSIONS = PAGES.filter((name) => blocksOf(name, 'console').length > 0)

test('the main pages have shell sessions', () => {
  for (const name of ['README.md', 'README.zh.md', 'docs/cli.md'])
    assert.ok(SESSIONS.includes(name), name)
})

for (const name of SESSIONS) {
  test(`the shell sessions in ${name} print what they show`, () => {
    const project = exampleProject()
    const commands = [
      ...blocksOf(name, 'console')
        .join('')
        .matchAll(/^\$ (.*)\n((?:(?!\$ ).*\n)*)/gm),
    ]
    assert.ok(commands.length > 0)
    for (const [, command, output] of commands)
      assert.equal(withoutTimes(project.shell(command)), withoutTimes(output), command)
  })
}

test("the patch page's examples apply a patch and take it back", () => {
  const project = exampleProject()
  git(project.root, 'switch', '-c', 'feature')
  project.put('greet.py', GREET.replace('hello', 'hallo'))
  commitAll(project.root)
  git(project.root, 'switch', 'main')
  const commands = blocksOf('docs/patches.md', 'sh')[0].trim().split('\n')
  assert.deepEqual(
    commands.map((command) => project.shell(command) && project.text('greet.py').includes('hallo')),
    [true, false],
  )

  const given = `const root = '.', textOrBytes = ${JSON.stringify(git(project.root, 'diff', 'main', 'feature'))}`
  const printed = project.node(
    `${given}\n${blocksOf('docs/patches.md', 'js')[0]}\nconsole.log(report.files[0].action)`,
  )
  assert.deepEqual([printed, project.text('greet.py')], ['edited\n', GREET])
})

test("each of the library page's examples prints what its comments say", () => {
  const examples = blocksOf('docs/library.md', 'js')
  assert.ok(examples.length >= 2)
  for (const example of examples) {
    const comments = Array.from(
      example.matchAll(/^console\.log.* \/\/ (.*\n)/gm),
      (match) => match[1],
    )
    assert.ok(comments.length > 0)
    assert.equal(exampleProject().node(example), comments.join(''))
  }
})

test('the settings page has every setting with its default, and the errors page every code', () => {
  const flatten = ([name, value]) =>
    Object.keys(value).length > 0 && typeof value === 'object'
      ? Object.entries(value).map(([key, inner]) => [`${name}.${key}`, inner])
      : [[name, value]]
  for (const [name, value] of Object.entries(parseSettings({}, 'the defaults')).flatMap(flatten)) {
    assert.ok(
      page('docs/settings.md').includes(
        `| \`${name}\` | \`${value === '|' ? '\\|' : JSON.stringify(value)}\` |`,
      ),
      name,
    )
  }
  const codes = [...page('src/errors.ts').matchAll(/^ {2}\| '(\w+)'/gm)]
  assert.ok(codes.length > 40)
  for (const [, code] of codes) assert.ok(page('docs/errors.md').includes(`\`${code}\``), code)
})

test('every link between the pages leads to a file and a heading', () => {
  const slug = (heading) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-')
  let links = 0
  for (const name of PAGES) {
    for (const [link, file, heading] of page(name).matchAll(
      /\]\((?!http)([\w./-]*)(?:#([\w-]+))?\)/g,
    )) {
      links++
      const target = file ? join(dirname(name), file) : name
      assert.ok(existsSync(join(checkout, target)), `${name}: ${link}`)
      if (heading)
        assert.ok(
          Array.from(page(target).matchAll(/^#+ (.*)/gm), (match) => slug(match[1])).includes(
            heading,
          ),
          `${name}: ${link}`,
        )
    }
  }
  assert.ok(links > 50)
})
