/**
 * dsh lists under "Produced" the files that a call's arguments name, since it asks before the call runs. An undo, a rename
 * by a language server and a rewrite across a folder change others. For a turn with such files, this row takes its place.
 */
import type { DiffCard, Meta } from '../../src/hosts/dsh/cards/types.ts'
import type { ClientContext, ConversationEvent, TurnTailProps } from '../host.ts'
import { useWords } from '../words.ts'
import { FileLink, Folded, OpenFile } from './parts.tsx'

const SLOT = 'conversation.chat.turnTail'
const KEY = 'linework-produced'
const UNFOLDED_FILES = 6

interface TurnFiles {
  readonly turn: number
  readonly produced: readonly { readonly path: string }[]
}

/** The card of a result that has changed files. */
function writtenCard({ type, data }: ConversationEvent): DiffCard | undefined {
  const meta = type === 'tool/result' ? (data.meta as Meta | null | undefined) : undefined
  return meta?.linework === 1 && meta.card === 'diff' && meta.isWritten ? meta : undefined
}

/** Collects each turn's files from the session's events, in the shape in which dsh collects its own. */
const collector = {
  kind: KEY,
  match(event: ConversationEvent) {
    const role = event.type === 'turn/start' ? 'start' : writtenCard(event) && 'update'
    return role ? { id: String(event.data.turn), role } : null
  },
  start: (_: unknown, { event }: { event: ConversationEvent }) => ({
    turn: event.data.turn,
    produced: [],
  }),
  update({ state }: { state: TurnFiles }, { event }: { event: ConversationEvent }): TurnFiles {
    const files = writtenCard(event)!.files ?? []
    const isGone = ({ path }: { path: string }) =>
      files.some((file) => (file.action === 'deleted' ? file.path : file.from) === path)
    const written = files.filter(({ action }) => action !== 'deleted')
    return { ...state, produced: [...state.produced.filter((file) => !isGone(file)), ...written] }
  },
  buildLocationData: ({ state }: { state?: TurnFiles }, scope: string) =>
    scope === 'turn' && state ? { kind: 'turn', turn: state.turn, key: KEY, value: state } : null,
}

/** Null leaves the row to dsh. Its paths are as the model wrote them, so they may be absolute. */
function select({ turn }: TurnTailProps): string[] | null {
  const pathsAt = (key: string) =>
    (turn.data.get(key) as TurnFiles | undefined)?.produced.map(({ path }) => path) ?? []
  const [listed, own] = [pathsAt('deliverables'), pathsAt(KEY)]
  const names = listed.map(
    (given) => own.find((path) => `/${given.replaceAll('\\', '/')}`.endsWith(`/${path}`)) ?? given,
  )
  return own.every((path) => names.includes(path)) ? null : [...new Set([...names, ...own])]
}

/** Later hosts draw every entry of the slot and call no `select`, so they keep their own row. */
function ProducedRow({ matched, openFile }: TurnTailProps & { matched?: string[] }) {
  const words = useWords()
  if (!matched) return null
  return (
    <div className="lw-card lw-produced" data-linework="produced">
      <span className="lw-quiet">{words.produced}</span>
      <OpenFile.Provider value={openFile}>
        <Folded items={matched} limit={UNFOLDED_FILES} more={words.moreFiles}>
          {(shown) => shown.map((path) => <FileLink key={path} path={path} />)}
        </Folded>
      </OpenFile.Provider>
    </div>
  )
}

export function addProducedRow(ctx: ClientContext, priority: number): void {
  ctx.inject(['conversationEvents'], ({ slots, conversationEvents }) => {
    conversationEvents.register(collector)
    slots.inject(SLOT, () => slots.register({ name: SLOT, id: KEY, priority, select }, ProducedRow))
  })
}
