/** What `share` and `backstory BASE..HEAD` both need: the repository, its store, and a range of its commits. */
import { Branch } from '../../backstory/share/branch.ts'
import { LineworkError } from '../../errors.ts'
import { findRepository, type Repository } from '../../system/git/repository.ts'
import { GitError, ObjectReader } from '../../system/git/run.ts'
import { closeContext, terminalContext } from '../library/context.ts'
import { historyRoot } from './journal.ts'
import { interruptible, oneLine, print, withProgress } from './terminal.ts'

/** Runs `work` so that Ctrl-C stops it, and git's refusal is reported as one. */
export async function inRepository<Result>(
  givenRoot: string | undefined,
  work: (place: Repository & { signal: AbortSignal }) => Promise<Result>,
): Promise<Result> {
  const root = historyRoot(givenRoot)
  const repository = findRepository(root)
  if (!repository)
    throw new LineworkError(
      'NOT_FOUND',
      `${root} is in no git repository. Run this in one, or give --root.`,
    )
  try {
    return await interruptible((signal) => work({ ...repository, signal }))
  } catch (error) {
    if (!(error instanceof GitError)) throw error
    throw new LineworkError('IO_ERROR', `${error.message}. Fix that, and try again.`, {
      cause: error,
    })
  }
}

export function onBranch<Result>(
  givenRoot: string | undefined,
  revisions: string,
  work: (branch: Branch) => Promise<Result>,
): Promise<Result> {
  return inRepository(givenRoot, async (repository) => {
    const asker = terminalContext({ root: historyRoot(givenRoot), frontEnd: 'cli' })
    const objects = new ObjectReader(repository)
    const notes: string[] = []
    const site = {
      asker,
      repository,
      objects,
      signal: repository.signal,
      notify: (note: string) => void notes.push(note),
    }
    try {
      return await withProgress('Finding origins', async () =>
        work(await Branch.open(site, revisions)),
      )
    } finally {
      objects.close()
      await closeContext(asker)
      for (const note of notes) print(process.stderr, oneLine(note))
    }
  })
}
