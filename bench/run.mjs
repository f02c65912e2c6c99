// `npm run bench` runs every suite in bench/suites; `npm run bench -- NAME [ARGUMENTS]` runs one.
import { readdirSync } from 'node:fs'
import { cpus } from 'node:os'
import { basename, join } from 'node:path'

const suites = readdirSync(join(import.meta.dirname, 'suites')).map((file) => basename(file, '.js'))
const [chosen, ...words] = process.argv.slice(2)
if (chosen !== undefined && !suites.includes(chosen))
  throw new Error(`The suites are ${suites.join(', ')}.`)

console.log(
  `Node ${process.version}, ${process.platform} ${process.arch}, ${cpus().length} cores of ${cpus()[0].model}. Medians in ms.`,
)
for (const suite of chosen ? [chosen] : suites)
  await (await import(`./suites/${suite}.js`)).run(words)
