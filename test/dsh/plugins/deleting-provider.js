// A custom file provider with the `deleteFile` of dsh 0.2.2, which follows links, and a plugin that vetoes the delete of `precious`.
import { unlinkSync } from 'node:fs'
import { SandboxedFileSystem } from '../../../harness/node_modules/@deepseek-ai/dsh-fs-sandbox/lib/index.js'

export default class DeletingFileSystem extends SandboxedFileSystem {
  constructor(ctx, ...rest) {
    super(ctx, ...rest)
    ctx.on('fs/delete-intent', (target) => {
      if (target.displayPath.endsWith('precious')) throw new Error('kept by policy')
      // As the host's read-before-edit policy does.
      throw Object.assign(new Error('not read'), { code: 'FS_NOT_OBSERVED' })
    })
  }

  async deleteFile(target, expected) {
    if ((await this.stat(target)).version !== expected.version)
      throw Object.assign(new Error('changed'), { code: 'FS_STALE_VERSION' })
    unlinkSync(target.targetKey)
  }
}
