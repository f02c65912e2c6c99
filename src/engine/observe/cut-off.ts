import { hasAbandonedCommands } from '../../history/observe/open-commands.ts'
import type { Call, CallContext } from '../call.ts'

/** A killed command's writes become an entry only when someone looks. So call this before entries are chosen or listed. */
export async function recordCutOffCommands(call: CallContext & Pick<Call, 'notes'>): Promise<void> {
  const { store, files, notes, signal } = call
  const isDue = async () => hasAbandonedCommands(store)
  if (!files.isLocal || !(await store.exclusive(isDue, (note) => notes.add(note), signal))) return
  const observer = new (await import('./observer.ts')).Observer()
  await observer.settle(call).finally(() => observer.close())
}
