// The docs' examples are run, and their references are held to the code.
import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { test } from 'node:test'
import { parseSettings } from '../../src/settings.ts'
import { environmentFor, linework } from '../support/cli.js'
import { scratchFolder } from '../support/scratch.js'

const checkout = join(import.meta.dirname, '..', '..')
const page = (name) => readFileSync(join(checkout, name), 'utf8')
const blocksOf = (name, language) =>
  Array.from(
    page(name).matchAll(new RegExp(`^\`\`\`${language}\n([^]*?)^\`\`\``, 'gm')),
    (match) => match[1],
  )

for (const name of ['README.md', 'README.zh.md']) {
  test(`the shell session in ${name} prints what it shows`, async () => {
    const project = scratchFolder({ 'greet.py': 'def greet():\n    return "hello"\n' })
    const commands = [
      ...blocksOf(name, 'console')[0].matchAll(/^\$ linework (.*)\n((?:[^$].*\n)*)/gm),
    ]
    assert.equal(commands.length, 3)
    for (const [, command, output] of commands) {
      const words = Array.from(
        command.matchAll(/'([^']*)'|\S+/g),
        ([word, quoted]) => quoted ?? word,
      )
      assert.equal((await linework(project, words)).stdout, output)
    }
  })
}

test("each of the library page's examples prints what its comments say", () => {
  const examples = blocksOf('docs/library.md', 'js')
  assert.equal(examples.length, 2)
  for (const example of examples) {
    const project = scratchFolder({ 'example.mjs': example })
    mkdirSync(project.path('node_modules'))
    symlinkSync(checkout, project.path('node_modules/dsh-linework'))
    const printed = execFileSync(process.execPath, ['example.mjs'], {
      cwd: project.root,
      env: environmentFor(project),
      encoding: 'utf8',
    })
    assert.equal(
      printed,
      Array.from(example.matchAll(/^console\.log.* \/\/ (.*\n)/gm), (match) => match[1]).join(''),
    )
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
  for (const [, code] of page('src/errors.ts').matchAll(/^ {2}\| '(\w+)'/gm))
    assert.ok(page('docs/errors.md').includes(`\`${code}\``), code)
})

test('every link between the pages leads to a file and a heading', () => {
  const slug = (heading) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-')
  for (const name of [
    'README.md',
    'README.zh.md',
    ...readdirSync(join(checkout, 'docs'))
      .filter((file) => file.endsWith('.md'))
      .map((file) => `docs/${file}`),
  ]) {
    for (const [link, file, heading] of page(name).matchAll(
      /\]\((?!http)([\w./-]*)(?:#([\w-]+))?\)/g,
    )) {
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
})
