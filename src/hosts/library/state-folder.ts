import { homedir } from 'node:os'
import { join, resolve } from 'node:path'

/** Where Linework keeps its state. The bins need it before anything else is loaded, so this file imports nothing of ours. */
export function defaultStateDirectory(): string {
  const { LINEWORK_HOME, DSH_HOME } = process.env
  const expand = (path: string) => resolve(path.replace(/^~(?=$|[\\/])/, () => homedir()))
  return LINEWORK_HOME
    ? expand(LINEWORK_HOME)
    : join(expand(DSH_HOME?.trim() || '~/.dsh'), 'plugins', 'dsh-linework')
}
