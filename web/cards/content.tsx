/** From meta to what its card shows. */
import type { ReactNode } from 'react'
import type { DiffCard, Meta } from '../../src/dsh/cards/types.ts'
import type { Section } from '../host.ts'
import type { Words } from '../words.ts'
import { BackstoryBody } from './backstory.tsx'
import { DiffBody } from './diff.tsx'
import { Counts, FileLink } from './parts.tsx'
import { ReadBody, SearchBody } from './rows.tsx'
import { ChangesBody, UndoBody } from './turns.tsx'

export interface Content {
  /** Where the meta knows it better than the call's arguments do. */
  readonly subject?: ReactNode
  readonly outcome?: ReactNode
  readonly body?: ReactNode
}

/** Empty for meta that is not ours, or not of this version. `query` is the arguments of a text search. */
export function contentOf(given: unknown, words: Words, query?: Section): Content {
  const meta = given as Meta | null | undefined
  if (meta?.linework !== 1) return {}
  const content = draw(meta, words, query)
  if (!content?.body || !meta.notes?.length) return content ?? {}
  const notes = meta.notes.map((note) => <p key={note} className="lw-note">{note}</p>)
  return { ...content, outcome: <>{content.outcome}<span className="lw-warning">{words.notes(notes.length)}</span></>, body: <>{content.body}{notes}</> }
}

function draw(card: Meta, words: Words, query: Section | undefined): Content | undefined {
  switch (card.card) {
    case 'read':
      return { subject: <FileLink path={card.path} />, body: <ReadBody card={card} /> }
    case 'search':
      return { outcome: words.matches(card.total), body: <SearchBody card={card} query={query} /> }
    case 'diff':
      return { subject: subjectOf(card, words), outcome: <>{!card.isWritten && <span className="lw-badge">{words.notWritten}</span>}<Counts {...card} /></>, body: <DiffBody card={card} /> }
    case 'backstory':
      return { subject: <FileLink path={card.path} />, body: <BackstoryBody card={card} /> }
    case 'undo': {
      const subject = `${words.turn(card.turn)} · ${card.diff.totalFiles > 0 ? words.files(card.diff.totalFiles) : words.nothingToUndo}`
      return { subject, outcome: <Counts {...card.diff} />, body: <UndoBody card={card} /> }
    }
    case 'changes':
      return card.totalTurns === 0 ? { subject: words.noChanges } : { subject: words.turns(card.totalTurns), body: <ChangesBody card={card} /> }
  }
}

function subjectOf({ files: [file], totalFiles }: DiffCard, words: Words): ReactNode {
  if (!file || totalFiles > 1) return words.files(totalFiles)
  return file.action === 'deleted' ? file.path : <FileLink path={file.path} />
}
