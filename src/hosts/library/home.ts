/** The settings that apply outside dsh. */
import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { LineworkError, messageOf } from '../../errors.ts'
import { parseSettings, settingsSchema, type Settings } from '../../settings.ts'

const GROUPS = new Set(
  Object.entries(settingsSchema.entries).flatMap(([name, { wrapped }]) =>
    'entries' in wrapped ? [name] : [],
  ),
)

/** `overrides` go over the file, setting by setting. Settings never come from a repository, which may not be trusted. */
export function loadSettings(stateDirectory: string, overrides: object = {}): Settings {
  const path = join(stateDirectory, 'settings.json')
  let stored: unknown = {}
  try {
    if (existsSync(path)) stored = JSON.parse(new TextDecoder().decode(readFileSync(path)))
  } catch (error) {
    throw new LineworkError('BAD_SETTINGS', `Fix ${path}. ${messageOf(error)}`)
  }
  return parseSettings(override(parseSettings(stored, path), overrides), 'the settings option')
}

/** A group, such as `backstory`, keeps the settings that are not given. A setting that is a list or a map is replaced whole. */
function override(base: object, overrides: object): object {
  const given = Object.entries(overrides)
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => {
      const isGroup =
        GROUPS.has(name) && value && typeof value === 'object' && !Array.isArray(value)
      return [name, isGroup ? override(Reflect.get(base, name) ?? {}, value) : value]
    })
  return { ...base, ...Object.fromEntries(given) }
}
