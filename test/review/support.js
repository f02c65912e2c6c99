import assert from 'node:assert/strict'
import { execute } from '../../src/engine/execute.ts'
import { closeContext, terminalContext } from '../../src/hosts/library/context.ts'
import {
  keepChoices,
  listReview,
  revertChoices,
  undoRevert,
} from '../../src/tools/review/review.ts'
import { scratch } from '../support/scratch.js'

/** A scratch project whose session `agent` a person reviews. Each call opens the store anew, as after a restart. */
export async function reviewed(context, files) {
  const project = await scratch(context, files)
  const session = () => project.workspace().session('agent')
  const run = async (action, request) => {
    const call = terminalContext({ root: project.root, stateDir: project.stateDir }, 'agent')
    return execute(call, action, request, { reader: 'person' }).finally(() => closeContext(call))
  }
  const ok = async (action, request) => {
    const result = await run(action, request)
    assert.ok(result.ok, result.error?.stack)
    return result.value
  }
  const decision = (chosen, hunks) => ({
    choices: [chosen].flat().map(({ path, version, turn }) => ({ path, version, turn, hunks })),
  })
  return {
    ...project,
    session,
    run,
    turn: (turn, prompt) => session().beginTurn({ turn, prompt }),
    async swap(file_path, old_string, new_string) {
      await project.ok('read', { file_path })
      await project.ok('edit', { file_path, old_string, new_string })
    },
    list: async (request = {}) => (await ok(listReview, request)).files,
    keep: (chosen, hunks) => ok(keepChoices, decision(chosen, hunks)),
    revert: (chosen, hunks) => ok(revertChoices, decision(chosen, hunks)),
    undoRevert: (id) => ok(undoRevert, id),
    async refusedRevert(code, chosen, hunks) {
      const before = project.tree()
      const { error } = await run(revertChoices, decision(chosen, hunks))
      assert.equal(error?.code, code)
      assert.deepEqual(project.tree(), before)
    },
  }
}
