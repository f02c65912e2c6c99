/** Lets history follow a linked worktree that has moved. Its folder in `.git/worktrees` stays where it is, and says where it went. */
import { basename } from 'node:path'
import { linkedWorktrees, type Repository } from '../git/repository.ts'
import { rewritePaths } from './migrations.ts'
import { folderIdOf } from './project-id.ts'
import type { Store } from './store.ts'

/** No stored path starts like this. */
const MOVING = '//moving/'

/** The caller holds the store's lock. */
export function followWorktrees(store: Store, repository: Repository | undefined): void {
  const worktrees = repository ? linkedWorktrees(repository) : []
  if (worktrees.length === 0) return
  const stored = store.metadata<string>('worktrees') ?? '{}'
  const oldTops = JSON.parse(stored) as Record<string, string>
  const newTops: Record<string, string | undefined> = {}
  for (const { gitDirectory, top } of worktrees) {
    // Git gives the name of a removed worktree to the next one.
    const id = `${basename(gitDirectory)} ${folderIdOf(gitDirectory)}`
    newTops[id] = top === undefined ? oldTops[id] : store.toStored(top)
  }
  if (JSON.stringify(newTops) === stored) return

  // The longest first, since one worktree may lie in another.
  const moves = Object.entries(oldTops)
    .map(([id, from]) => ({ from, to: newTops[id] ?? from }))
    .toSorted((left, right) => right.from.length - left.from.length)
  store.transaction(() => {
    store.setMetadata('worktrees', JSON.stringify(newTops))
    if (moves.every(({ from, to }) => from === to)) return
    // In two steps, or the rows of two worktrees that swapped places would replace each other.
    rewritePaths(store, (path) => {
      const move = moves.find(({ from }) => `${path}/`.startsWith(`${from}/`))
      return move ? MOVING + move.to + path.slice(move.from.length) : path
    })
    rewritePaths(store, (path) => (path.startsWith(MOVING) ? path.slice(MOVING.length) : path))
  })
}
