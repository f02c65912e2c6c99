/** Stops recording a large file that commands keep writing anew, such as a bundle. Its copies would soon push all other history out. */
import { pathOfChange, type FileChange } from '../../change/file-change.ts'
import { DAY_MS } from '../expiry.ts'
import type { History } from '../history.ts'
import { MAX_REWRITES_A_DAY, MIN_GENERATED_BYTES } from './limits.ts'

const MAX_SEARCHED_ENTRIES = 100

/** Whether a change costs a whole copy of a large file, where a small edit would cost a delta. */
export function isLargeRewrite({ from, to, lines }: FileChange): boolean {
  const { content } = (to ?? from)!
  if (content.bytes.length < MIN_GENERATED_BYTES || (to && from?.content.equals(content)))
    return false
  return 2 * lines.reduce((kept, run) => kept + run.count, 0) < content.lineCount
}

/** The caller holds the store's lock. */
export function isRewrittenOften(history: History, file: FileChange): boolean {
  const recent = history.commandsThatWrote(pathOfChange(file), MAX_SEARCHED_ENTRIES)
  return recent.filter((entry) => entry.time > Date.now() - DAY_MS).length >= MAX_REWRITES_A_DAY
}
