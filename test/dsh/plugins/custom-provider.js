// A file provider that is not the stock one. It logs each write that reaches it, and loses its first answer for a file called `flaky`.
import { appendFileSync } from 'node:fs'
import { SandboxedFileSystem } from '../../../harness/node_modules/@deepseek-ai/dsh-fs-sandbox/lib/index.js'

let hasFailed = false

export default class LoggingFileSystem extends SandboxedFileSystem {
  async writeText(target, ...rest) {
    appendFileSync(process.env.PROVIDER_LOG, `${target.targetKey}\n`)
    const outcome = await super.writeText(target, ...rest)
    if (target.targetKey.endsWith('flaky') && !hasFailed)
      throw ((hasFailed = true), new Error('timed out'))
    return outcome
  }
}
