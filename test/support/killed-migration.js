// A process that opens a store, and kills itself after its N-th SQL statement: `ROOT STATE N`.
import { openContext } from '../../src/hosts/library/context.ts'

const [root, stateDir, fatal] = process.argv.slice(2)
const { store } = openContext({ root, stateDir })
const exec = store.exec.bind(store)
let count = 0
store.exec = (script) => {
  for (const statement of script.replace(/--.*/g, '').split(';')) {
    exec(statement)
    if (++count === Number(fatal)) process.kill(process.pid, 'SIGKILL')
  }
}
await store.exclusive(async () => undefined, console.error)
await store.close()
