/** The one card of every change. */
import type { DiffCard } from '../../src/hosts/dsh/cards/types.ts'
import { spelt } from '../code/spelling.tsx'
import { factsOf, FileDiffView, isPartial } from '../diff/file.tsx'
import { ProblemLines } from '../diff/problems.tsx'
import { useWords } from '../words.ts'
import { ActionBadge, CommandHint, Counts, FileLink, Folded, Panel, Remark } from './parts.tsx'

const UNFOLDED_FILES = 5
const MAX_UNCHECKED_NAMED = 3

/** What the closed row says of a change. */
export function DiffOutcome({ card }: { card: DiffCard }) {
  const words = useWords()
  const { files, totalFiles, added, removed, moved = 0, problems = [], totalProblems = 0 } = card
  if (totalFiles === 0) return <span className="lw-badge">{words.noChange}</span>
  const only = totalFiles === 1 ? files[0] : undefined
  const errors = problems.filter(({ severity }) => severity === 'error').length
  const warnings = problems.length - errors
  return (
    <>
      {!card.isWritten && <span className="lw-badge">{words.notWritten}</span>}
      {only && <ActionBadge file={only} />}
      {only && <span className="lw-facts">{factsOf(only, words).join(' · ')}</span>}
      <Counts added={added - moved} removed={removed - moved} moved={moved} />
      {errors > 0 && <span className="lw-error">{words.newErrors(errors)}</span>}
      {warnings > 0 && <span className="lw-warning">{words.newWarnings(warnings)}</span>}
      {totalProblems > problems.length && (
        <span className="lw-warning">{words.moreProblems(totalProblems - problems.length)}</span>
      )}
    </>
  )
}

export function DiffBody({ card }: { card: DiffCard }) {
  const words = useWords()
  const { id, files, totalFiles, problems = [], unchecked = [] } = card
  const problemsOf = (path: string) => problems.filter((problem) => problem.path === path)
  const otherPaths = new Set(problems.map(({ path }) => path))
  for (const { path } of files) otherPaths.delete(path)
  // Files with problems come first, so that folding hides none.
  const withProblems = files.filter(({ path }) => problemsOf(path).length > 0)
  const ordered = [...new Set([...withProblems, ...files])]
  const named = unchecked.slice(0, MAX_UNCHECKED_NAMED).join(', ')
  return (
    <>
      <Folded
        items={ordered}
        limit={Math.max(UNFOLDED_FILES, withProblems.length)}
        more={words.moreFiles}
      >
        {(shown) =>
          shown.map((file) => (
            <FileDiffView key={file.path} file={file} problems={problemsOf(file.path)} />
          ))
        }
      </Folded>
      {Array.from(otherPaths, (path) => (
        <Panel key={path} banner={<FileLink path={path} line={problemsOf(path)[0]!.line} />}>
          <ProblemLines problems={problemsOf(path)} />
        </Panel>
      ))}
      {totalFiles > files.length && (
        <Remark>{words.filesLeftOut(totalFiles - files.length)}</Remark>
      )}
      {id !== undefined && (totalFiles > files.length || files.some(isPartial)) && (
        <CommandHint label={words.seeAll} line={`linework show ${id}`} />
      )}
      {unchecked.length > 0 && (
        <Remark>
          {spelt(
            words.unchecked(
              unchecked.length > MAX_UNCHECKED_NAMED ? words.files(unchecked.length) : named,
            ),
          )}
        </Remark>
      )}
    </>
  )
}
