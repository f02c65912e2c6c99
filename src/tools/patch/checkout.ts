/** What a patch must know of the git checkout that it is applied in. */
import { appendFileSync, existsSync, mkdirSync, readFileSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import type { Call } from '../../engine/call.ts'
import { systemCode } from '../../errors.ts'
import type { FilePatch, Patch } from '../../patch/model.ts'
import type { Skipped } from '../../patch/plan.ts'
import { displayPath } from '../../system/files/paths.ts'
import type { ObjectFormat } from '../../system/git/objects.ts'
import { EXECUTABLE_MODE, LINK_MODE, PLAIN_MODE } from '../../system/git/objects.ts'
import { findRepository } from '../../system/git/repository.ts'
import { gitSync } from '../../system/git/run.ts'

export const DEFAULT_UNDO_FILE = '.dsh-patch-undo.json'

/** The hash of the blob ids that git expects in a patch for this folder. */
export function objectFormatAt(folder: string): ObjectFormat {
  const format = findRepository(folder) && gitSync(folder, ['rev-parse', '--show-object-format'])
  return format === 'sha256' ? 'sha256' : 'sha1'
}

/**
 * The patch with the modes that the checkout can hold. Under `core.symlinks=false` git keeps a link as a plain file with
 * the target in it, and Windows has no executable bit.
 */
export function fitModes(
  patch: Patch,
  { root, files }: Call,
  platform = process.platform,
): { patch: Patch; skipped: Skipped[] } {
  const hasLink = ({ oldMode, newMode }: FilePatch) => [oldMode, newMode].includes(LINK_MODE)
  const lacking = new Set<string | undefined>()
  if (files.isLocal && platform === 'win32') lacking.add(EXECUTABLE_MODE)
  if (files.isLocal && patch.files.some(hasLink) && findRepository(root)) {
    if (gitSync(root, ['config', '--type=bool', 'core.symlinks']) === 'false')
      lacking.add(LINK_MODE)
  }
  const skipped: Skipped[] = []
  const fit = (mode: string | undefined) => (lacking.has(mode) ? PLAIN_MODE : mode)
  const fitted = patch.files.map((file) => {
    const { oldMode = PLAIN_MODE, newMode = oldMode } = file
    if (file.oldMode && oldMode !== newMode && fit(oldMode) === fit(newMode)) {
      const reason = `only its mode ${newMode}, which this checkout cannot hold: set it in git's index`
      skipped.push({ path: file.newPath, reason })
    }
    return { ...file, oldMode: fit(file.oldMode), newMode: fit(file.newMode) }
  })
  return { patch: { ...patch, files: fitted }, skipped }
}

/**
 * Lists an undo file in `info/exclude`, which all worktrees share, since it can hold a deleted secret.
 * Gives false if that cannot be written.
 */
export function keepOutOfCommits(path: string): boolean {
  const repository = findRepository(dirname(path))
  if (!repository) return true
  // See gitignore(5). A pattern cannot hold a line break, but `?` matches one.
  const exact = `/${displayPath(repository.top, path)}`.replace(/[\\*?[ ]/g, '\\$&')
  const isDefault = basename(path) === DEFAULT_UNDO_FILE
  const pattern = isDefault ? DEFAULT_UNDO_FILE : exact.replace(/[\r\n]/g, '?')
  const list = join(repository.commonDirectory, 'info', 'exclude')
  try {
    const lines = existsSync(list) ? readFileSync(list, 'utf8').split(/\r?\n/) : ['']
    if (lines.includes(pattern)) return true
    mkdirSync(dirname(list), { recursive: true })
    appendFileSync(list, `${lines.at(-1) === '' ? '' : '\n'}${pattern}\n`)
    return true
  } catch (error) {
    if (systemCode(error) === undefined) throw error
    return false
  }
}
