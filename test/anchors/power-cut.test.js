// A power cut takes the store back to its last synced commit. The conversation goes on.
import assert from 'node:assert/strict'
import { renameSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { Store } from '../../src/system/store/store.ts'
import { restartMachine } from '../support/restart.js'
import { numberedLines, scratch } from '../support/scratch.js'

/** Gives a function that puts back the store as it was at its last synced commit. */
function keepSyncedCopy(context) {
  const { durableTransaction } = Store.prototype
  let folder
  context.mock.method(Store.prototype, 'durableTransaction', function (work) {
    durableTransaction.call(this, work)
    folder = this.folder
    rmSync(join(folder, 'synced'), { force: true })
    this.run('VACUUM INTO ?', join(folder, 'synced'))
  })
  return () => renameSync(join(folder, 'synced'), join(folder, 'store.db'))
}

for (const lines of [3, 1500]) {
  test(`the anchors of ${lines} rows whose record was lost never name other lines`, async (context) => {
    const files = { first: 'one\n', lost: numberedLines(lines), other: numberedLines(lines) }
    const project = await scratch(context, files)
    const cutPower = keepSyncedCopy(context)
    const [kept] = await project.anchors('first')
    const shown = new Set([kept, ...(await project.anchors('lost'))])
    await project.restart()
    cutPower()
    restartMachine(context)

    const fresh = await project.anchors('other')
    assert.equal(fresh.length, lines)
    assert.deepEqual(
      fresh.filter((anchor) => shown.has(anchor)),
      [],
    )
    await project.edit('first', { replace: kept, text: '1' })
    assert.equal(project.text('first'), '1\n')
  })
}
