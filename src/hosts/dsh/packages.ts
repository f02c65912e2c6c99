/** The host's packages that are used as values. They must be its own copies, which a linked checkout cannot reach by a plain import. */
import { createRequire } from 'node:module'
import { pathToFileURL } from 'node:url'
import { systemCode } from '../../errors.ts'
import { realPath } from '../../system/files/paths.ts'

/** Looks from here, and then from the program that is running. */
async function importFromHost<Module>(name: string): Promise<Module> {
  try {
    return (await import(name)) as Module
  } catch (error) {
    const program = process.argv[1]
    if (systemCode(error) !== 'ERR_MODULE_NOT_FOUND' || program === undefined) throw error
    return (await import(
      pathToFileURL(createRequire(realPath(program)).resolve(name)).href
    )) as Module
  }
}

export const { FsError } =
  await importFromHost<typeof import('@deepseek-ai/dsh-fs')>('@deepseek-ai/dsh-fs')
export const sandbox = await importFromHost<typeof import('@deepseek-ai/dsh-sandbox')>(
  '@deepseek-ai/dsh-sandbox',
)
export const { default: Schema } = await importFromHost<typeof import('@deepseek-ai/schemastery')>(
  '@deepseek-ai/schemastery',
)
export type Schema = import('@deepseek-ai/schemastery').default
