// The quick version of `npm run bench -- extents`, on a seeded sample of the real files that the test equipment brings along.
import assert from 'node:assert/strict'
import { readdirSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { compareExtents } from '../../bench/parsers/compare.js'
import { PARSERS } from '../../bench/parsers/parsers.js'
import { seeded } from '../support/random.js'

const root = join(import.meta.dirname, '..', '..')
const SAMPLES = {
  typescript: ['src', '.ts'],
  javascript: ['harness/node_modules/yaml/dist', '.js'],
  python: ['harness/node_modules/pyright/dist/typeshed-fallback/stdlib', '.pyi'],
  markdown: ['docs', '.md'],
}
const FILES = 30

for (const [language, [folder, extension]] of Object.entries(SAMPLES)) {
  test(`${language}: declarations have the lines that another parser gives them`, async () => {
    const random = seeded(1)
    const paths = readdirSync(join(root, folder), { recursive: true })
      .filter((name) => name.endsWith(extension))
      .toSorted()
      .map((name) => join(root, folder, name))
      .filter((path) => statSync(path).size < 50_000)
    const sample = [...new Set(Array.from({ length: FILES }, () => random.pick(paths)))]
    const { same, different, missing, refused } = await compareExtents(
      await PARSERS[language](sample),
    )
    assert.deepEqual(different, [])
    // The grammars lag behind the languages, so a few declarations are out of reach.
    assert.ok(
      same.length > 50 && missing.length + refused.length < same.length / 20,
      [...missing, ...refused].join('\n'),
    )
  })
}
