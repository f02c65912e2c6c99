/** Where Linework keeps its state, and the settings that apply outside dsh. */
import { existsSync, readFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { join, resolve } from 'node:path'
import { LineworkError, messageOf } from '../../errors.ts'
import { parseSettings, type Settings } from '../../settings.ts'

export function defaultStateDirectory(): string {
  const { LINEWORK_HOME, DSH_HOME } = process.env
  const expand = (path: string) => resolve(path.replace(/^~(?=$|[\\/])/, () => homedir()))
  return LINEWORK_HOME
    ? expand(LINEWORK_HOME)
    : join(expand(DSH_HOME?.trim() || '~/.dsh'), 'plugins', 'dsh-linework')
}

/** Each of `overrides` replaces the setting of that name in the file. Settings never come from a repository, which may not be trusted. */
export function loadSettings(stateDirectory: string, overrides: object = {}): Settings {
  const path = join(stateDirectory, 'settings.json')
  let stored: unknown = {}
  try {
    if (existsSync(path)) stored = JSON.parse(new TextDecoder().decode(readFileSync(path)))
  } catch (error) {
    throw new LineworkError('BAD_SETTINGS', `Fix ${path}. ${messageOf(error)}`)
  }
  const given = Object.entries(overrides).filter(([, value]) => value !== undefined)
  return parseSettings(
    { ...parseSettings(stored, path), ...Object.fromEntries(given) },
    'the settings option',
  )
}
