/**
 * Questions about a whole project. A server answers them at once from whatever it has read so far, and not every server says
 * that it is still reading. So it is given every file that mentions the name, and only an answer given while it is idle counts.
 */
import { isDeepStrictEqual } from 'node:util'
import { isInside } from '../system/files/paths.ts'
import { handles } from './catalog.ts'
import type { OpenDocument } from './documents.ts'
import type { LanguageServer, RequestContext } from './server.ts'

export const MAX_MENTIONS_OPENED = 200

/** `mentions` may still be under way: a server that has those files open already need not wait for it. */
export async function requestWholeProject<Answer>(
  server: LanguageServer,
  context: RequestContext,
  mentions: Promise<readonly string[]>,
  ask: () => Promise<Answer>,
): Promise<Answer> {
  const [answer, paths] = await Promise.all([requestWhenIdle(server, context, ask), mentions])
  return (await openAll(server, context, unopened(server, paths)))
    ? requestWhenIdle(server, context, ask)
    : answer
}

/** The mentions that the server should have open, and has not. After `requestWholeProject`, those that could not be read. */
export function unopened(server: LanguageServer, mentions: readonly string[]): string[] {
  return mentions
    .filter((path) => covers(server, path))
    .slice(0, MAX_MENTIONS_OPENED)
    .filter((path) => !server.documents.get(path))
}

export function covers({ root, kind }: LanguageServer, path: string): boolean {
  return isInside(root, path) && handles(kind, path)
}

/**
 * If the server worked on anything meanwhile, it is asked until two answers agree and it is idle. Some servers report work
 * for every request, and end it only after the answer; from those, three answers that agree will do.
 */
export async function requestWhenIdle<Answer>(
  { activity }: LanguageServer,
  { signal }: RequestContext,
  ask: () => Promise<Answer>,
): Promise<Answer> {
  let previous: Answer | undefined
  for (let agreeing = 0; ;) {
    await activity.untilIdle(signal)
    const { begun } = activity
    const answer = await ask()
    agreeing = isDeepStrictEqual(previous, answer) ? agreeing + 1 : 1
    if (activity.begun === begun || agreeing >= (activity.current === undefined ? 2 : 3))
      return answer
    previous = answer
  }
}

/** Returns whether any was new to the server, which has then parsed them all. */
export async function openAll(
  server: LanguageServer,
  { read, signal }: RequestContext,
  paths: readonly string[],
): Promise<boolean> {
  const opened: OpenDocument[] = []
  for (const path of paths) {
    signal.throwIfAborted()
    const reading = server.documents.get(path) ? undefined : await read(path)
    if (reading) opened.push(server.documents.put(path, reading))
  }
  if (server.capabilities.documentSymbolProvider) {
    // Only the wait matters: a file that the server cannot make sense of is no reason to fail.
    for (const { uri } of opened)
      await server
        .request('textDocument/documentSymbol', { textDocument: { uri } }, signal)
        .catch(() => signal.throwIfAborted())
  }
  return opened.length > 0
}
