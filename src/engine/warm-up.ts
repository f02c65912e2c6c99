import { redact } from '../backstory/prompts/redact.ts'
import { languageOf } from '../syntax/languages.ts'
import { warmUp } from '../syntax/pool.ts'
import type { Call } from './call.ts'

const DELAY_MS = 50

let hasLoadedRules = false

/**
 * A file that a model has been shown may be edited next. So the parser starts, and the rules that redact its prompt load,
 * while the model thinks. Each takes many times as long as an edit.
 */
export function prepareForEdit({ frontEnd, reader, settings }: Call, path: string): void {
  if (frontEnd === 'cli' || reader !== 'model') return
  const language = languageOf(path)
  if (settings.syntax_check && language && language !== 'json')
    setTimeout(warmUp, DELAY_MS, language).unref()
  if (hasLoadedRules || !settings.backstory.record) return
  hasLoadedRules = true
  // A failure is reported by the change that needs them.
  setTimeout(() => redact('A prompt', []).catch(() => undefined), DELAY_MS).unref()
}
