// Writes src/text/encoding-names.json. Run it after updating iconv-lite, which exports no list of its aliases.
import { writeFileSync } from 'node:fs'

const { default: definitions } = await import(
  new URL('../encodings/index.js', import.meta.resolve('iconv-lite'))
)
export const names = Object.keys(definitions())
  .filter((name) => /^[a-z\d]+$/.test(name))
  .toSorted()
  .join(' ')

if (import.meta.main)
  writeFileSync(
    new URL('../src/text/encoding-names.json', import.meta.url),
    `${JSON.stringify(names)}\n`,
  )
