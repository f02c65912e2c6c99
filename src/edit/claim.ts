import type { Declaration, ParsedFile } from '../syntax/declarations.ts'
import type { Document } from '../text/document.ts'
import type { Splice } from '../text/splice.ts'

/** One change to a file's lines, as they were before the call. */
export interface Claim extends Splice {
  /** At one place, what goes after the line above comes before what goes before the line below. */
  readonly side?: 'after' | 'before'
  /** Typed by the model as whole lines, and so worth checking for mistakes. */
  readonly isTyped?: boolean
  /** Where the lines stood, if they are moved, copied or indented. */
  readonly source?: Source | undefined
  /** Its rows are left out of the result. */
  readonly isQuiet?: boolean
  /** What the result says of it. */
  readonly summary?: string | undefined
  /** It takes out, replaces or places whole declarations, so the empty lines and commas beside it are ours to set. */
  readonly layout?: Layout | undefined
  /** It adds whole values at an end of this declaration's list, so the commas are ours to set. */
  readonly valuesOf?: Declaration | undefined
}

export interface Source {
  readonly path: string
  readonly line: number
  readonly isMove: boolean
  /** The offsets of the lines whose text changes on the way. They count as new lines, not as moved ones. */
  readonly edited?: readonly number[]
}

export interface Layout {
  /** The index of the declaration whose body the claim is in. Undefined at the top of the file. */
  readonly parent: number | undefined
  /** For lines that come from a declaration: that one, or the last of several, and its file. */
  readonly origin?: { readonly parsed: ParsedFile; readonly declaration: Declaration } | undefined
}

/** The lines that a claim puts in. */
export function linesOfClaim(document: Document, { lines }: Claim): readonly string[] {
  return 'from' in lines ? document.lines(lines.from, lines.to) : lines
}

export function isRemoval({ lines }: Claim): boolean {
  return !('from' in lines) && lines.length === 0
}

export function compareClaims(left: Claim, right: Claim): number {
  const rank = ({ side }: Claim) => (side === 'before' ? 1 : 0)
  return left.from - right.from || left.to - right.to || rank(left) - rank(right)
}
