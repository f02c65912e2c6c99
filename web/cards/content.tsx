/** From meta to what its card shows. */
import type { ReactNode } from 'react'
import type { Card, DiffCard, Meta } from '../../src/hosts/dsh/cards/types.ts'
import type { ChangesCard, UndoCard, UndoPreviewCard } from '../../src/hosts/dsh/commands/cards.ts'
import { spelt } from '../code/spelling.tsx'
import type { Words } from '../words.ts'
import { BackstoryBody } from './backstory.tsx'
import { DiffBody, DiffOutcome } from './diff.tsx'
import { Counts, FileLink, FileName, Folded, Remark } from './parts.tsx'
import { PatchBody, StatBody } from './patch.tsx'
import { ReadBody, SearchBody } from './rows.tsx'
import { ChangesBody, UndoBody, UndoPreviewBody } from './turns.tsx'

const UNFOLDED_REMARKS = 5

type AnyMeta = Meta<Card | UndoCard | UndoPreviewCard | ChangesCard>

export interface Content {
  /** Where the meta knows it better than the call's arguments do. */
  readonly subject?: ReactNode
  readonly outcome?: ReactNode
  readonly body?: ReactNode
}

/** Empty for meta that is not ours, not of this version, or malformed. */
export function contentOf(given: unknown, words: Words): Content {
  const meta = given as AnyMeta | null | undefined
  try {
    return meta?.linework === 1 ? withRemarks(draw(meta, words) ?? {}, meta, words) : {}
  } catch {
    return {}
  }
}

/** These must not be overlooked, so the closed row counts them too. */
function withRemarks(
  content: Content,
  { notes = [], skipped = [], totalSkipped = skipped.length }: AnyMeta,
  words: Words,
): Content {
  if (!content.body) return content
  const warnings = [
    totalSkipped > 0 && words.skipped(totalSkipped),
    notes.length > 0 && words.notes(notes.length),
  ]
    .filter(Boolean)
    .join(' · ')
  const remarks = [
    ...notes.map(words.translate),
    ...skipped.map(({ path, reason }) => `${words.skippedFile} ${path} (${reason})`),
  ]
  return {
    ...content,
    outcome: (
      <>
        {content.outcome}
        {warnings && <span className="lw-warning">{warnings}</span>}
      </>
    ),
    body: (
      <>
        {content.body}
        <Folded
          items={remarks}
          limit={Math.max(UNFOLDED_REMARKS, notes.length)}
          more={words.story.more}
        >
          {(shown) =>
            shown.map((remark) => (
              <p key={remark} className="lw-note" data-has-rows={remark.includes('\n')}>
                {spelt(remark)}
              </p>
            ))
          }
        </Folded>
        {totalSkipped > skipped.length && (
          <Remark>{words.filesLeftOut(totalSkipped - skipped.length)}</Remark>
        )}
      </>
    ),
  }
}

function draw(card: AnyMeta, words: Words): Content | undefined {
  switch (card.card) {
    case 'read':
      return { subject: <FileLink path={card.path} />, body: <ReadBody card={card} /> }
    case 'search':
      return { outcome: words.results(card.total), body: <SearchBody card={card} /> }
    case 'diff':
      return {
        subject: subjectOf(card, words),
        outcome: <DiffOutcome card={card} />,
        body: card.totalFiles > 0 && <DiffBody card={card} />,
      }
    case 'stat':
      return {
        subject: words.files(card.totalFiles),
        outcome: <Counts {...card} />,
        body: <StatBody card={card} />,
      }
    case 'patch':
      return {
        subject: words.files(card.text.match(/^diff --git /gm)?.length ?? 0),
        body: <PatchBody card={card} />,
      }
    case 'backstory':
      return { subject: <FileLink path={card.path} />, body: <BackstoryBody card={card} /> }
    case 'undo':
      return {
        subject: `${words.turn(card.turn)} · ${card.diff.totalFiles > 0 ? words.files(card.diff.totalFiles) : words.nothingToUndo}`,
        outcome: card.diff.totalFiles > 0 && <DiffOutcome card={card.diff} />,
        body: <UndoBody card={card} />,
      }
    case 'undo-preview':
      return {
        subject: `${words.turn(card.turn)} · ${words.files(card.totalFiles)}`,
        outcome: <span className="lw-badge">{words.notWritten}</span>,
        body: <UndoPreviewBody card={card} />,
      }
    case 'refusal':
      return undefined
    case 'changes':
      return card.totalTurns === 0
        ? { subject: words.noChanges }
        : { subject: words.turns(card.totalTurns), body: <ChangesBody card={card} /> }
  }
}

function subjectOf({ files: [file], totalFiles }: DiffCard, words: Words): ReactNode {
  if (totalFiles === 0) return undefined
  return file && totalFiles === 1 ? <FileName file={file} /> : words.files(totalFiles)
}
