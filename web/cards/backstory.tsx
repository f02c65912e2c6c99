/** Code beside a gutter of who wrote it. A click on the gutter opens why. */
import { useState, type ReactNode } from 'react'
import type { Commit, Origin } from '../../src/backstory/story.ts'
import type { BackstoryCard } from '../../src/hosts/dsh/cards/types.ts'
import { Code } from '../code/code.tsx'
import { highlight, type Token } from '../code/highlight.ts'
import { spelt } from '../code/spelling.tsx'
import { useWords, type Words } from '../words.ts'
import { CommandHint, FileLink, Folded, Listing, Panel, Remark } from './parts.tsx'

const UNFOLDED_ROWS = 30
const UNFOLDED_RECORDS = 5
/** The first part of a UUID is enough to tell sessions apart. */
const UUID_TAIL = /(?:-[\da-f]{4}){3}-[\da-f]{12}$/

export function BackstoryBody({ card }: { card: BackstoryCard }) {
  const words = useWords()
  const { path, passages, totalLines, rest } = card
  const first = passages[0]?.offset
  if (first === undefined)
    return (
      <Panel banner={<FileLink path={path} />}>
        <Remark>{words.emptyFile}</Remark>
      </Panel>
    )
  const lines = card.text.split('\n')
  const drawGroups = (shown: readonly string[]) => {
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
          {(shown) => <Listing>{drawGroups(shown)}</Listing>}
        </Folded>
      </Panel>
      {rest && (
        <CommandHint
          label={words.story.goOn(rest.line, rest.endLine)}
          action={words.story.showNext}
          line={`/backstory ${path}:${rest.line}-${rest.endLine}`}
        />
      )}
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
        <Remark key={text}>{spelt(words.translate(text))}</Remark>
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
  const { offset, count, during } = passage
  const commit = card.commits.find(({ sha }) => sha === passage.sha)
  const origin = passage.origin === undefined ? undefined : card.origins[passage.origin]
  const explanations = card.explanations.filter(
    ({ line, endLine }) => line < offset + count && endLine >= offset,
  )
  const noCommit = origin || during ? words.story.uncommitted : words.story.noRecord
  const { by, who, what = '' } = authorOf(origin, commit, words)
  return (
    <div className="lw-passage" data-by={by}>
      <button
        type="button"
        className="lw-gutter"
        aria-expanded={isOpen}
        onClick={() => setOpen(!isOpen)}
      >
        <b>{spelt(who)}</b>
        <span>{spelt(what)}</span>
      </button>
      <div className="lw-line">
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
          {during && (
            <Record
              heading={words.story.during}
              facts={[`#${during.entry}`, localDay(during.date)]}
            >
              {during.command && <p>$ {spelt(during.command)}</p>}
            </Record>
          )}
          {commit ? (
            <CommitRecord commit={commit} />
          ) : (
            <Record heading={passage.commitUnknown ? words.story.commitUnknown : noCommit} />
          )}
          {explanations.map(({ line, endLine, explanation }) => (
            <Record
              key={`${line}-${endLine}`}
              heading={words.story.explanation}
              facts={[words.story.lines(line, endLine)]}
            >
              <p>{spelt(explanation)}</p>
            </Record>
          ))}
        </div>
      )}
    </div>
  )
}

function authorOf(origin: Origin | undefined, commit: Commit | undefined, words: Words) {
  if (origin) {
    const what = origin.earlier ?? origin.prompt ?? origin.brief ?? origin.why
    // Someone else's turn must not pass for one of this session.
    const who = origin.source ? (origin.by ?? words.story.shared) : nameOf(origin, words)
    return { by: 'agent', who, what }
  }
  if (commit) return { by: 'commit', who: shortSha(commit), what: commit.subject }
  return { by: 'unknown', who: words.story.unknown }
}

/** The day in the reader's time zone: a commit's date comes in its author's, and a turn's in UTC. */
function localDay(date: string): string {
  const time = new Date(date)
  if (Number.isNaN(time.getTime())) return date
  const parts = [time.getFullYear(), time.getMonth() + 1, time.getDate()]
  return parts.map((part) => String(part).padStart(2, '0')).join('-')
}

const shortSha = ({ sha }: { sha: string }) => sha.slice(0, 8)

function nameOf({ turn, lead, tool }: Origin, words: Words): string {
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
        <strong>{spelt(heading)}</strong>{' '}
        <span className="lw-quiet">{spelt(facts.filter(Boolean).join(' · '))}</span>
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
      facts={[author, localDay(date), ...references]}
    >
      <p>{spelt(body ? `${subject}\n\n${body}` : subject)}</p>
      {merge && (
        <p>
          <span className="lw-quiet">
            {story.merge} {shortSha(merge)}
          </span>{' '}
          {spelt(merge.subject)}
        </p>
      )}
    </Record>
  )
}

function OriginRecord({ origin }: { origin: Origin }) {
  const words = useWords()
  const { story } = words
  const { tool, lead, inferred, date, session, agent, model, source, by } = origin
  return (
    <Record
      heading={nameOf(origin, words)}
      facts={[
        source === 'shared' && story.sharedBy(by),
        source === 'git-ai' && story.fromGitAi(by),
        agent !== 'dsh' && agent,
        model,
        source !== 'git-ai' && tool,
        lead && story.subagent,
        inferred && story.inferred,
        localDay(date),
        session.replace(UUID_TAIL, ''),
      ]}
    >
      {(['earlier', 'prompt', 'brief', 'why'] as const).map(
        (field) =>
          origin[field] && (
            <p key={field}>
              <span className="lw-quiet">{story[field]}</span> {spelt(origin[field])}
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
