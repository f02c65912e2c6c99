import assert from 'node:assert/strict'
import { applyPatchText } from '../../src/hosts/library/patch.ts'
import { scratch } from '../support/scratch.js'

/** A plain diff of one file, from its header lines and rows. */
export const diffOf = (name, ...rows) => `--- a/${name}\n+++ b/${name}\n${rows.join('\n')}\n`
export const creation = (name, text = 'new') =>
  `--- /dev/null\n+++ b/${name}\n@@ -0,0 +1 @@\n+${text}\n`
export const rename = (from, to, verb = 'rename') =>
  `diff --git a/${from} b/${to}\nsimilarity index 100%\n${verb} from ${from}\n${verb} to ${to}\n`
export const envelope = (...rows) => ['*** Begin Patch', ...rows, '*** End Patch'].join('\n')
/** One line for each word. */
export const linesOf = (words) => `${words.replaceAll(' ', '\n')}\n`

/** A scratch folder that also takes patches through the library. */
export async function patchScratch(context, files) {
  const folder = await scratch(context, files)
  const options = { root: folder.root, stateDir: folder.stateDir }
  return {
    ...folder,
    options,
    async applies(patch, more) {
      const report = await applyPatchText(patch, { ...options, ...more })
      assert.ok(report.ok, JSON.stringify(report.conflicts))
      return report
    },
    /** Asserts the first conflict's code, and that nothing was written. */
    async rejects(code, patch, more) {
      const before = folder.tree()
      const report = await applyPatchText(patch, { ...options, ...more })
      assert.deepEqual(
        [report.ok, report.conflicts[0]?.code],
        [false, code],
        `${JSON.stringify(report.conflicts)}\n${patch}`,
      )
      assert.deepEqual(folder.tree(), before)
      return report
    },
  }
}
