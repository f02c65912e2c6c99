/** From meta to what its card shows. */
import type { ReactNode } from 'react'
import type { DiffCard, Meta } from '../../src/hosts/dsh/cards/types.ts'
import type { Section } from '../host.ts'
import type { Words } from '../words.ts'
import { BackstoryBody } from './backstory.tsx'
import { DiffBody } from './diff.tsx'
import { Counts, FileLink } from './parts.tsx'
import { PatchBody, StatBody } from './patch.tsx'
import { ReadBody, SearchBody } from './rows.tsx'
import { ChangesBody, UndoBody } from './turns.tsx'

export interface Content {
  /** Where the meta knows it better than the call's arguments do. */
  readonly subject?: ReactNode
  readonly outcome?: ReactNode
  readonly body?: ReactNode
}

/** Empty for meta that is not ours, not of this version, or malformed. `query` is the arguments of a text search. */
export function contentOf(given: unknown, words: Words, query?: Section): Content {
  const meta = given as Meta | null | undefined
  try {
    return meta?.linework === 1 ? withRemarks(draw(meta, words, query) ?? {}, meta, words) : {}
  } catch {
    return {}
  }
}

/** These must not be overlooked, so the closed row counts them too. */
function withRemarks(content: Content, { notes = [], skipped = [] }: Meta, words: Words): Content {
  if (!content.body) return content
  const warnings = [
    skipped.length > 0 && words.skipped(skipped.length),
    notes.length > 0 && words.notes(notes.length),
  ]
    .filter(Boolean)
    .join(' · ')
  const remarks = [
    ...skipped.map(({ path, reason }) => `${words.skippedFile} ${path} (${reason})`),
    ...notes,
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
        {remarks.map((remark) => (
          <p key={remark} className="lw-note" data-has-rows={remark.includes('\n')}>
            {remark}
          </p>
        ))}
      </>
    ),
  }
}

function draw(card: Meta, words: Words, query: Section | undefined): Content | undefined {
  switch (card.card) {
    case 'read':
      return { subject: <FileLink path={card.path} />, body: <ReadBody card={card} /> }
    case 'search':
      return { outcome: words.results(card.total), body: <SearchBody card={card} query={query} /> }
    case 'diff':
      return {
        subject: subjectOf(card, words),
        outcome: (
          <>
            {!card.isWritten && <span className="lw-badge">{words.notWritten}</span>}
            <Counts {...card} />
          </>
        ),
        body: <DiffBody card={card} />,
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
    case 'undo': {
      const subject = `${words.turn(card.turn)} · ${card.diff.totalFiles > 0 ? words.files(card.diff.totalFiles) : words.nothingToUndo}`
      return { subject, outcome: <Counts {...card.diff} />, body: <UndoBody card={card} /> }
    }
    case 'changes':
      return card.totalTurns === 0
        ? { subject: words.noChanges }
        : { subject: words.turns(card.totalTurns), body: <ChangesBody card={card} /> }
  }
}

function subjectOf({ files: [file], totalFiles }: DiffCard, words: Words): ReactNode {
  if (!file || totalFiles > 1) return words.files(totalFiles)
  return file.action === 'deleted' ? file.path : <FileLink path={file.path} />
}
