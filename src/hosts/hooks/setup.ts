/** Adds parts to an agent's settings files, or removes them. Every file is worked out and staged before the first is replaced. */
import { isUtf8 } from 'node:buffer'
import { randomUUID } from 'node:crypto'
import { basename, dirname } from 'node:path'
import { LineworkError, messageOf } from '../../errors.ts'
import { LocalFiles } from '../../system/files/local.ts'
import { realParentPath, realPath } from '../../system/files/paths.ts'
import { newFileMode, stateOf, type FileWrite } from '../../system/files/port.ts'
import { Content } from '../../text/content.ts'
import type { Part } from './parts.ts'

export type SetupAction = 'add' | 'remove'

export interface SettingsChange extends FileWrite {
  /** The parts that it adds or removes. */
  readonly parts: readonly Part['name'][]
  /** The parts that are in the file afterwards. */
  readonly present: readonly Part['name'][]
}

const BOM = '\uFEFF'

/** One for each file, also if it would not change. It writes nothing. */
export function planSetup(parts: readonly Part[], action: SetupAction): Promise<SettingsChange[]> {
  return Promise.all(
    Array.from(
      Map.groupBy(parts, (part) => part.path),
      ([path, own]) =>
        planFile(path, own, action).catch((cause: unknown) => {
          throw new LineworkError('BAD_SETTINGS', `Fix ${path}. ${messageOf(cause)}`, { cause })
        }),
    ),
  )
}

async function planFile(
  given: string,
  parts: readonly Part[],
  action: SetupAction,
): Promise<SettingsChange> {
  const path = realPath(given)
  const before = await new LocalFiles().read(path)
  const old = stateOf(before)
  if (!old && before.kind !== 'absent') throw new Error('It is not a file.')
  const bytes = old?.content.bytes ?? Buffer.of()
  if (!isUtf8(bytes) || bytes.includes(0)) throw new Error('It is not UTF-8. Save it as that.')
  const stored = bytes.toString()
  const bom = stored.startsWith(BOM) ? BOM : ''
  const { empty } = parts[0]!
  let text = stored.trim() === '' ? empty : stored.slice(bom.length)
  const changed: Part['name'][] = []
  for (const part of parts) {
    const next = part[action](text)
    if (next !== text) changed.push(part.name)
    text = next
  }
  // A file with no setting left goes, unless a link leads to it, as into a folder of dotfiles.
  const isGone = text === empty && path === realParentPath(given)
  const after = {
    kind: 'file',
    content: new Content(Buffer.from(bom + text)),
    mode: old?.mode ?? newFileMode(),
  } as const
  const present = parts.filter((part) => part.isIn(text)).map((part) => part.name)
  return { path, parts: changed, present, before, after: isGone ? undefined : after }
}

/** The agent may be running. It never finds half a file, and what it has just saved is not written over. */
export async function applySetup(writes: readonly SettingsChange[]): Promise<void> {
  const files = new LocalFiles()
  const emptied = writes.filter(({ after }) => !after).map(({ path }) => dirname(path))
  const own = emptied.filter((folder) => /^\.(?:claude|codex|gemini)$/.test(basename(folder)))
  const batch = {
    tag: randomUUID().slice(0, 8),
    writes,
    ...(await files.prepare(writes, [...new Set(own)])),
  }
  try {
    await files.stage(batch)
    await files.publish(batch, () => undefined)
  } finally {
    await files.discard(
      batch.tag,
      writes.map(({ path }) => path),
    )
  }
}
