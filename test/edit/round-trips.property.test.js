import assert from 'node:assert/strict'
import { test } from 'node:test'
import { seeded, seeds } from '../support/random.js'
import { scratch } from '../support/scratch.js'
import { namedDeclarations, parse, roundTrips, withSessions } from './round-trips.js'

const indented = (text, unit) => text.replace(/^(?=.)/gm, unit)

/** For each language: a file from its parts, the kinds of declaration, and what stands between two. `inner` makes members. */
const LANGUAGES = {
  'a.ts': {
    parts: [
      (name) => `/** Doc. */\nexport function ${name}() {\n  return \`a\n\nb\`\n}`,
      (name) => `export const ${name} = () => {\n  go()\n}`,
      (name, inner) =>
        `class ${name} {\n${inner((method) => `  @log\n  ${method}() {\n    go()\n  }`)}\n}`,
    ],
  },
  'a.py': {
    gap: '\n\n\n',
    parts: [
      (name) => `@cache\ndef ${name}():\n    """Doc.\n\n    More."""\n    go()`,
      (name, inner) =>
        `class ${name}:\n${inner((method) => `    def ${method}(self):\n        go()`)}`,
    ],
  },
  'a.go': {
    file: (text) => `package p\n\n${text}`,
    parts: [
      (name) => `// ${name} goes.\nfunc ${name}() {\n\trun()\n}`,
      (name, inner) => `type ${name} struct {\n${inner((field) => `\t${field} int`, '\n')}\n}`,
    ],
  },
  'a.rs': {
    parts: [
      (name) => `/// Doc.\n#[inline]\npub fn ${name}() {\n    go();\n}`,
      (name, inner) => `enum ${name} {\n${inner((variant) => `    ${variant},`, '\n')}\n}`,
    ],
  },
  'A.java': {
    file: (text) => `class A {\n${indented(text, '  ')}\n}`,
    parts: [(name) => `/** Doc. */\n@Override\nvoid ${name}() {\n  go();\n}`],
  },
  'a.c': { parts: [(name) => `/* Doc. */\nstatic int\n${name}(void)\n{\n\treturn 0;\n}`] },
  'a.json': {
    gap: ',\n',
    file: (text) => `{\n${indented(text, '  ')}\n}`,
    parts: [
      (name) => `"${name}": "a,b"`,
      (name, inner) => `"${name}": {\n${inner((key) => `  "${key}": 1`, ',\n')}\n}`,
    ],
  },
  'a.yaml': {
    gap: '\n',
    parts: [
      (name) => `${name}: 1`,
      (name, inner) => `${name}:\n${inner((key) => `  ${key}: 1`, '\n')}`,
    ],
  },
  'a.md': { parts: [(name) => `## ${name}\n\nText.\n\n\`\`\`\n# code\n\`\`\``] },
}

test('replacing with the same text, deleting and undoing, and moving away and back give the original bytes', async (context) => {
  const folder = await scratch(context, {}, { syntax_check: false })
  const project = withSessions(folder, folder.workspace())
  for (const seed of seeds(3)) {
    for (const [name, { parts, gap = '\n\n', file = (text) => text }] of Object.entries(
      LANGUAGES,
    )) {
      const random = seeded(seed * 100 + name.length + name.charCodeAt(2))
      let names = 0
      const several = (make, between = '\n\n') =>
        Array.from({ length: 3 + random.below(2) }, () => make(`n${names++}`)).join(between)
      const plain = file(several((own) => random.pick(parts)(own, several), gap))
      const ended = random.chance(0.7) ? `${plain}\n` : plain
      const text = random.chance(0.4) ? `\ufeff${ended.replaceAll('\n', '\r\n')}` : ended
      const parsed = await parse(name, Buffer.from(text))
      const declaration = random.pick(namedDeclarations(parsed))
      const outcomes = await roundTrips(project, parsed, declaration)
      const subject = `seed ${seed}, @${declaration.name} in ${JSON.stringify(text)}: ${JSON.stringify(outcomes)}`
      assert.deepEqual([outcomes.replace, outcomes.delete], ['same', 'same'], subject)
      assert.ok(
        Object.values(outcomes).every((outcome) => /^(?:same|skipped)$/.test(outcome)),
        subject,
      )
    }
  }
})
