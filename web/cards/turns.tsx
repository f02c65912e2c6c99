/** The cards of `/undo`, `/redo` and `/changes`. */
import { useState } from 'react'
import type {
  ChangesCard,
  TurnChanges,
  UndoCard,
  UndoPreviewCard,
} from '../../src/hosts/dsh/commands/cards.ts'
import { spelt, speltPlainly } from '../code/spelling.tsx'
import { useWords } from '../words.ts'
import { DiffBody } from './diff.tsx'
import { CommandHint, FileHeading, Files, Folded, Panel, Path, Remark } from './parts.tsx'

const UNFOLDED_TURNS = 5
const UNFOLDED_COMMANDS = 3

export function UndoBody({ card }: { card: UndoCard }) {
  const words = useWords()
  const { id, turn, diff, isRedo, shellFiles, kept = [] } = card
  const canRedo = !isRedo && id !== undefined && diff.totalFiles > 0
  return (
    <>
      <PathList title={words.shellLeft} paths={shellFiles} />
      <PathList title={words.keptFiles} paths={kept} />
      {kept.length > 0 && (
        <CommandHint label={words.keptHint} line={`/${isRedo ? 'redo' : 'undo'} ${turn}`} />
      )}
      <NotTakenBack {...card} />
      <DiffBody card={diff} />
      {canRedo && (
        <CommandHint label={words.redoHint} line={`/redo ${turn}`} action={words.titles.redo} />
      )}
      {diff.totalFiles === 0 && <Remark>{words.earlierTurn}</Remark>}
    </>
  )
}

/** The person chooses the files, since what they saved during a command cannot be told from its work. */
export function UndoPreviewBody({ card }: { card: UndoPreviewCard }) {
  const words = useWords()
  const { files, totalFiles, commands, diff, confirm } = card
  const [kept, setKept] = useState<readonly string[]>([])
  const toggle = (path: string) =>
    setKept(kept.includes(path) ? kept.filter((other) => other !== path) : [...kept, path])
  const choices = files.map((file) => (
    <>
      <input
        type="checkbox"
        aria-label={speltPlainly(file.path)}
        checked={!file.conflict && !kept.includes(file.path)}
        disabled={Boolean(file.conflict)}
        onChange={() => toggle(file.path)}
      />
      <FileHeading file={file}>
        {file.byCommand && <span className="lw-badge">{words.byShell}</span>}
        {file.isUnsure && <span className="lw-warning">{words.maybeYours}</span>}
        {file.conflict && <span className="lw-error">{spelt(words.conflict(file.conflict))}</span>}
      </FileHeading>
    </>
  ))
  const chosen = diff.files.filter(({ path }) => !kept.includes(path))
  const line = [confirm, ...kept.map((path) => `--keep ${JSON.stringify(path)}`)].join(' ')
  return (
    <>
      <Panel
        banner={<strong>{diff.totalFiles > 0 ? words.chooseFiles : words.nothingWritten}</strong>}
      >
        <Files items={choices} />
        {totalFiles > files.length && (
          <Remark>{words.filesLeftOut(totalFiles - files.length)}</Remark>
        )}
        <Commands commands={commands} />
      </Panel>
      <NotTakenBack {...card} />
      {diff.totalFiles > kept.length && (
        <CommandHint label={words.confirmHint} line={line} action={words.confirmUndo} />
      )}
      <DiffBody
        card={{
          ...diff,
          files: chosen,
          totalFiles: diff.totalFiles - (diff.files.length - chosen.length),
        }}
      />
    </>
  )
}

export function ChangesBody({ card: { turns, totalTurns } }: { card: ChangesCard }) {
  const words = useWords()
  return (
    <>
      <Folded items={turns} limit={UNFOLDED_TURNS} more={words.moreTurns}>
        {(shown) => shown.map((turn) => <Turn key={turn.turn} changes={turn} />)}
      </Folded>
      {totalTurns > turns.length && (
        <Remark>{words.turnsLeftOut(totalTurns - turns.length)}</Remark>
      )}
    </>
  )
}

function Turn({ changes }: { changes: TurnChanges }) {
  const words = useWords()
  const {
    turn,
    prompt = '',
    isUndone,
    files,
    totalFiles,
    shellFiles,
    commands = [],
    missed = [],
  } = changes
  const banner = (
    <>
      <strong>{words.turn(turn)}</strong>
      <span className="lw-prompt" title={speltPlainly(prompt)}>
        {spelt(prompt)}
      </span>
      {isUndone && <span className="lw-badge">{words.undone}</span>}
      {missed.length > 0 && <span className="lw-warning">{words.incomplete}</span>}
    </>
  )
  const byShell = shellFiles.map((path) => (
    <>
      <Path path={path} />
      <span className="lw-badge">{words.byShell}</span>
    </>
  ))
  return (
    <Panel banner={banner}>
      <Files
        items={[...files.map((file) => <FileHeading key={file.path} file={file} />), ...byShell]}
      />
      {totalFiles > files.length && (
        <Remark>{words.filesLeftOut(totalFiles - files.length)}</Remark>
      )}
      <Commands commands={commands} />
      <NotTakenBack {...changes} />
    </Panel>
  )
}

function PathList({ title, paths }: { title: string; paths: readonly string[] }) {
  if (paths.length === 0) return null
  return (
    <Panel banner={<strong className="lw-warning">{title}</strong>}>
      <Files
        items={paths.map((path) => (
          <Path key={path} path={path} />
        ))}
      />
    </Panel>
  )
}

function Commands({ commands }: { commands: readonly string[] }) {
  const words = useWords()
  return (
    <Folded items={commands} limit={UNFOLDED_COMMANDS} more={words.story.more}>
      {(shown) =>
        shown.map((command, index) => (
          <p key={index} className="lw-remark lw-shell">
            $ {spelt(command)}
          </p>
        ))
      }
    </Folded>
  )
}

function NotTakenBack({ missed = [], movedHead }: Pick<TurnChanges, 'missed' | 'movedHead'>) {
  const words = useWords()
  const remarks = [
    ...(movedHead ? [words.movedHead] : []),
    ...missed.map(({ path, reason }) => words.missed(words.missedReasons[reason] ?? reason, path)),
  ]
  return (
    <Folded items={remarks} limit={UNFOLDED_COMMANDS} more={words.story.more}>
      {(shown) =>
        shown.map((remark, index) => (
          <p key={index} className="lw-note">
            {spelt(remark)}
          </p>
        ))
      }
    </Folded>
  )
}
