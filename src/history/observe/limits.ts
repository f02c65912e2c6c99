/** What bounds the time and the space of observing. Whatever lies past one is named as missed. docs/undo.md states them. */
const MIB = 1024 * 1024

export const MAX_FILE_BYTES = 16 * MIB
export const MAX_IGNORED_FILE_BYTES = MIB
/** A file that grows past its limit is copied once more, up to this size. Else its covered version could not be brought back. */
export const MAX_GROWN_FILE_BYTES = 64 * MIB
/** All the copies of one baseline. */
export const MAX_COPIED_BYTES = 256 * MIB
/** While the copies stay below this, committed files are copied too, and so outlive their repository. */
export const SMALL_TREE_BYTES = 16 * MIB
/** The committed files that one entry takes out of git. */
export const MAX_LOADED_BYTES = 256 * MIB
/** What one look has not read by then gets no copy. */
export const MAX_READING_MS = 30_000
/** Files and folders. */
export const MAX_NAMES = 200_000
/** A file of this size that commands have changed this often in a day is not recorded when one writes it anew. */
export const MIN_GENERATED_BYTES = MIB
export const MAX_REWRITES_A_DAY = 8
