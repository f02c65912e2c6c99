/** Code beside a gutter of who wrote it. A click on the gutter opens why. */
import { useState, type ReactNode } from 'react'
import type { Commit, Origin } from '../../src/backstory/story.ts'
import type { BackstoryCard } from '../../src/hosts/dsh/cards/types.ts'
import { Code } from '../code/code.tsx'
import { highlight, type Token } from '../code/highlight.ts'
import { useWords } from '../words.ts'
import { FileLink, Folded, Listing, Panel, Remark } from './parts.tsx'

const UNFOLDED_ROWS = 30
const UNFOLDED_RECORDS = 5
/** The first part of a UUID is enough to tell sessions apart. */
const UUID_TAIL = /(?:-[\da-f]{4}){3}-[\da-f]{12}$/

export function BackstoryBody({ card }: { card: BackstoryCard }) {
  const words = useWords()
  const { path, passages, totalLines } = card
  const first = passages[0]?.offset
  if (first === undefined)
    return (
      <Panel banner={<FileLink path={path} />}>
        <Remark>{words.emptyFile}</Remark>
      </Panel>
    )
  const lines = card.text.split('\n')
  const drawPassages = (shown: readonly string[]) => {
    const tokens = highlight(path, shown)
    return passages
      .filter(({ offset }) => offset - first < shown.length)
      .map((passage) => (
        <LineGroup
          key={passage.offset}
          card={card}
          passage={passage}
          tokens={tokens.slice(passage.offset - first, passage.offset - first + passage.count)}
        />
      ))
  }
  return (
    <>
      <Panel
        banner={
          <>
            <FileLink path={path} />
            <span className="lw-aside">
              {words.lineRange(first, first + lines.length - 1, totalLines)}
            </span>
          </>
        }
      >
        <Folded items={lines} limit={UNFOLDED_ROWS} more={words.moreLines}>
          {(shown) => <Listing>{drawPassages(shown)}</Listing>}
        </Folded>
      </Panel>
      <Records
        title={words.story.history}
        records={card.history.map((commit) => (
          <CommitRecord key={commit.sha} commit={commit} />
        ))}
      />
      <Records
        title={words.story.logged}
        records={card.logged.map((origin, index) => (
          <OriginRecord key={index} origin={origin} />
        ))}
      />
      {card.missing.map((text) => (
        <Remark key={text}>{text}</Remark>
      ))}
    </>
  )
}

function LineGroup({
  card,
  passage,
  tokens,
}: {
  card: BackstoryCard
  passage: BackstoryCard['passages'][number]
  tokens: readonly Token[][]
}) {
  const words = useWords()
  const [isOpen, setOpen] = useState(false)
  const { offset, count } = passage
  const commit = card.commits.find(({ sha }) => sha === passage.sha)
  const origin = passage.origin === undefined ? undefined : card.origins[passage.origin]
  const explanations = card.explanations.filter(
    ({ line, endLine }) => line < offset + count && endLine >= offset,
  )
  const [who, what] = origin
    ? [nameOf(origin, words), origin.earlier ?? origin.prompt ?? origin.brief]
    : commit
      ? [shortSha(commit), commit.subject]
      : [words.story.unknown]
  return (
    <div className="lw-passage" data-by={origin ? 'agent' : commit ? 'commit' : 'unknown'}>
      <button
        type="button"
        className="lw-gutter"
        aria-expanded={isOpen}
        onClick={() => setOpen(!isOpen)}
      >
        <b>{who}</b>
        <span>{what}</span>
      </button>
      <div>
        {tokens.map((line, index) => (
          <div key={index} className="lw-row">
            <span className="lw-number">{offset + index}</span>
            <Code tokens={line} />
          </div>
        ))}
      </div>
      {isOpen && (
        <div className="lw-records">
          {origin && <OriginRecord origin={origin} />}
          {commit ? (
            <CommitRecord commit={commit} />
          ) : (
            <Record heading={origin ? words.story.uncommitted : words.story.noRecord} />
          )}
          {explanations.map(({ line, endLine, explanation }) => (
            <Record
              key={`${line}-${endLine}`}
              heading={words.story.explanation}
              facts={[words.story.lines(line, endLine)]}
            >
              <p>{explanation}</p>
            </Record>
          ))}
        </div>
      )}
    </div>
  )
}

const shortSha = ({ sha }: { sha: string }) => sha.slice(0, 8)

function nameOf({ turn, lead, tool }: Origin, words: ReturnType<typeof useWords>): string {
  const asked = lead?.turn ?? turn
  return asked === undefined ? tool : words.turn(asked)
}

function Record({
  heading,
  facts = [],
  children,
}: {
  heading: string
  facts?: readonly (string | false | undefined)[]
  children?: ReactNode
}) {
  return (
    <div className="lw-record">
      <div>
        <strong>{heading}</strong>{' '}
        <span className="lw-quiet">{facts.filter(Boolean).join(' · ')}</span>
      </div>
      {children}
    </div>
  )
}

function CommitRecord({ commit }: { commit: Commit }) {
  const { story } = useWords()
  const { author, date, subject, body, references = [], merge } = commit
  return (
    <Record
      heading={`${story.commit} ${shortSha(commit)}`}
      facts={[author, date.slice(0, 10), ...references]}
    >
      <p>{body ? `${subject}\n\n${body}` : subject}</p>
      {merge && (
        <p>
          <span className="lw-quiet">
            {story.merge} {shortSha(merge)}
          </span>{' '}
          {merge.subject}
        </p>
      )}
    </Record>
  )
}

function OriginRecord({ origin }: { origin: Origin }) {
  const words = useWords()
  const { story } = words
  const { tool, lead, inferred, date, session } = origin
  return (
    <Record
      heading={nameOf(origin, words)}
      facts={[
        tool,
        lead && story.subagent,
        inferred && story.inferred,
        date.slice(0, 10),
        session.replace(UUID_TAIL, ''),
      ]}
    >
      {(['earlier', 'prompt', 'brief'] as const).map(
        (field) =>
          origin[field] && (
            <p key={field}>
              <span className="lw-quiet">{story[field]}</span> {origin[field]}
            </p>
          ),
      )}
    </Record>
  )
}

function Records({ title, records }: { title: string; records: readonly ReactNode[] }) {
  const words = useWords()
  if (records.length === 0) return null
  return (
    <Panel banner={<strong>{title}</strong>}>
      <Folded items={records} limit={UNFOLDED_RECORDS} more={words.story.more}>
        {(shown) => <div className="lw-records">{shown}</div>}
      </Folded>
    </Panel>
  )
}
