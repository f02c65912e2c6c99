// A file provider that is not the stock one. It logs each write that reaches it.
import { appendFileSync } from 'node:fs'
import { SandboxedFileSystem } from '../../../harness/node_modules/@deepseek-ai/dsh-fs-sandbox/lib/index.js'

export default class LoggingFileSystem extends SandboxedFileSystem {
  writeText(target, ...rest) {
    appendFileSync(process.env.PROVIDER_LOG, `${target.targetKey}\n`)
    return super.writeText(target, ...rest)
  }
}
