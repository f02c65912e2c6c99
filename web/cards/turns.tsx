/** The cards of `/undo` and `/changes`. */
import type { ChangesCard, TurnChanges, UndoCard } from '../../src/hosts/dsh/cards/types.ts'
import { spelt, speltPlainly } from '../code/spelling.tsx'
import { useWords } from '../words.ts'
import { DiffBody } from './diff.tsx'
import { FileHeading, Files, Folded, Panel, Path, Remark } from './parts.tsx'

const UNFOLDED_TURNS = 5

export function UndoBody({ card: { id, diff, shellFiles } }: { card: UndoCard }) {
  const words = useWords()
  return (
    <>
      {shellFiles.length > 0 && (
        <Panel banner={<strong className="lw-warning">{words.shellLeft}</strong>}>
          <Files
            items={shellFiles.map((path) => (
              <Path key={path} path={path} />
            ))}
          />
        </Panel>
      )}
      <DiffBody card={diff} />
      <Remark>
        {id === undefined || diff.totalFiles === 0 ? words.earlierTurn : words.redoHint(id)}
      </Remark>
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

function Turn({
  changes: { turn, prompt = '', isUndone, files, totalFiles, shellFiles },
}: {
  changes: TurnChanges
}) {
  const words = useWords()
  const banner = (
    <>
      <strong>{words.turn(turn)}</strong>
      <span className="lw-prompt" title={speltPlainly(prompt)}>
        {spelt(prompt)}
      </span>
      {isUndone && (
        <span className="lw-aside">
          <span className="lw-badge">{words.undone}</span>
        </span>
      )}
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
    </Panel>
  )
}
