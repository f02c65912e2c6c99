/** The library's functions that only read a patch. They touch no file. */
import { LineworkError } from '../../errors.ts'
import { toText, withoutEnding, type Patch, type PatchAction } from '../../patch/model.ts'
import { readPatch } from '../../patch/parse/parse.ts'
import type { ParseOptions } from '../../patch/parse/unified.ts'
import { statOf, type PatchStat } from '../../patch/stat.ts'
import { MAX_FUZZ } from '../../settings.ts'
import type { PatchRules } from '../../tools/patch/plan.ts'

export interface ParsedPatch {
  readonly format: 'unified' | 'begin-patch'
  readonly files: {
    readonly action: PatchAction
    /** Absent for a new file. */
    readonly oldPath?: string
    /** Absent for a deleted file. */
    readonly newPath?: string
    readonly oldMode?: string | undefined
    readonly newMode?: string | undefined
    readonly binary: boolean
    /** Starts are as in a hunk's header, and absent for a bare `@@`. `lines` have their signs and no endings. */
    readonly hunks: {
      readonly oldStart?: number
      readonly newStart?: number
      readonly oldLines: number
      readonly newLines: number
      readonly lines: string[]
    }[]
  }[]
  readonly notes: string[]
}

/** Throws a `LineworkError` that names the patch line. */
export function parsePatch(text: string | Uint8Array, options: ParseOptions = {}): ParsedPatch {
  const { format, files, notes } = readChecked(text, options)
  return {
    format,
    notes: [...notes],
    files: files.map(({ action, oldPath, newPath, oldMode, newMode, binary, hunks }) => ({
      action,
      ...(action !== 'create' && { oldPath }),
      ...(action !== 'delete' && { newPath }),
      oldMode,
      newMode,
      binary: binary !== undefined,
      hunks: hunks.map(({ oldStart, newStart, rows }) => {
        const [oldLines, newLines] = ['+', '-'].map(
          (otherSign) => rows.filter((row) => row[0] !== otherSign).length,
        ) as [number, number]
        const starts = oldStart !== undefined && {
          oldStart: oldStart + Math.sign(oldLines),
          newStart: newStart! + Math.sign(newLines),
        }
        return {
          ...starts,
          oldLines,
          newLines,
          lines: rows.map((row) => toText(withoutEnding(row))),
        }
      }),
    })),
  }
}

/** Throws as `parsePatch` does. */
export function statPatch(
  text: string | Uint8Array,
  options: ParseOptions = {},
): PatchStat & { readonly notes: string[] } {
  const patch = readChecked(text, options)
  return { ...statOf(patch), notes: [...patch.notes] }
}

export function readChecked(text: string | Uint8Array, options: ParseOptions & PatchRules): Patch {
  for (const [name, max] of [
    ['fuzz', MAX_FUZZ],
    ['strip', 1000],
  ] as const) {
    const value = options[name] ?? 0
    if (!Number.isInteger(value) || value < 0 || value > max)
      throw new LineworkError(
        'BAD_ARGUMENTS',
        `\`${name}\` must be a whole number from 0 to ${max}.`,
      )
  }
  return readPatch(text, options)
}
