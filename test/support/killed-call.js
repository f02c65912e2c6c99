// A process that makes one call, and kills itself at its N-th file operation: `ROOT STATE N TOOL JSON`.
import fs from 'node:fs'
import { openWorkspace } from '../../src/hosts/library/workspace.ts'

const [root, stateDir, fatal, tool, json] = process.argv.slice(2)
let count = 0
const step = () => ++count === Number(fatal) && process.kill(process.pid, 'SIGKILL')
for (const name of ['fchmodSync', 'renameSync', 'unlinkSync', 'mkdirSync', 'rmdirSync']) {
  const original = fs[name]
  fs[name] = (...parameters) => {
    step()
    const result = original(...parameters)
    step()
    return result
  }
}
const workspace = await openWorkspace({ root, stateDir })
const result = await workspace.session('agent').call(tool, JSON.parse(json))
await workspace.close()
process.exitCode = result.ok ? 0 : 2
