import assert from 'node:assert/strict'
import {
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { applyUndo } from '../../src/hosts/library/patch.ts'
import { lacks } from '../support/platform.js'
import { seeded, seeds } from '../support/random.js'
import { numberedLines, utf16 } from '../support/scratch.js'
import { creation, diffOf, envelope, patchScratch } from './support.js'

const CHANGE = diffOf('f', '@@', ' line 499', '-line 500', '+patched', ' line 501')

async function patched(context, patch = CHANGE, files = { f: numberedLines(5000) }) {
  const folder = await patchScratch(context, files)
  const undoFile = join(folder.base, 'undo.json')
  await folder.applies(patch, { undoFile })
  const undo = () =>
    applyUndo(undoFile, { root: folder.root, stateDir: join(folder.base, 'other-state') })
  const refusesUndo = async (code) => {
    const before = folder.tree()
    assert.equal((await undo()).conflicts[0]?.code, code)
    assert.deepEqual(folder.tree(), before)
  }
  return { ...folder, undoFile, undo, refusesUndo }
}

test(
  'the undo file is private and small, and a failed apply keeps it',
  { skip: lacks.modes },
  async (context) => {
    const folder = await patched(context)
    const saved = readFileSync(folder.undoFile)
    assert.equal(statSync(folder.undoFile).mode & 0o777, 0o600)
    assert.ok(saved.length < folder.bytes('f').length / 8, `${saved.length} bytes`)
    await folder.rejects('PATCH_CONFLICT', diffOf('f', '@@', '-no', '+such'), {
      undoFile: folder.undoFile,
    })
    await folder.rejects('IO_ERROR', creation(`new/${'n'.repeat(300)}`), {
      undoFile: folder.undoFile,
    })
    assert.deepEqual(readFileSync(folder.undoFile), saved)
    assert.ok((await folder.undo()).ok)
    assert.equal(folder.text('f'), numberedLines(5000))
    await folder.refusesUndo('NOTHING_TO_UNDO')
  },
)

test('later changes to other lines are kept, also right beside the patch', async (context) => {
  const folder = await patched(context)
  const later = (text) => `top\n${text.replace('line 499\n', 'mine\n').replace('line 3000\n', '')}`
  folder.put('f', later(folder.text('f')))
  assert.ok((await folder.undo()).ok)
  assert.equal(folder.text('f'), later(numberedLines(5000)))
})

test('an overlap in any file refuses the whole undo', async (context) => {
  const folder = await patched(context, CHANGE + creation('g'))
  folder.put('g', 'new\nmine\n')
  await folder.refusesUndo('UNDO_CONFLICT')
  folder.put('g', 'new\n')
  folder.put('f', folder.text('f').replace('patched', 'mine'))
  await folder.refusesUndo('UNDO_CONFLICT')
})

test("after random later edits, the undo file gives what the journal's undo gives, or refuses", async (context) => {
  const folder = await patchScratch(context)
  const undoFile = folder.path('undo.json')
  let agreed = 0
  for (const seed of seeds(60)) {
    const random = seeded(seed)
    const encode = random.pick([
      (text) => text,
      (text) => text.replaceAll('\n', '\r\n').trimEnd(),
      utf16,
    ])
    const lines = Array.from({ length: 20 + random.below(300) }, (_, index) =>
      random.chance(0.3) ? '}' : `line ${index}`,
    )
    const at = 1 + random.below(lines.length - 3)
    folder.put('f', encode(`${lines.join('\n')}\n`))
    await folder.applies(
      diffOf('f', `@@ -${at + 1} +${at + 1},2 @@`, `-${lines[at]}`, '+one', '+two'),
      { undoFile },
    )
    lines.splice(at, 1, 'one', 'two')
    for (let edits = 0; edits < 3; edits++)
      lines.splice(
        random.chance(0.3) ? at + random.below(6) - 1 : random.below(lines.length),
        random.below(2),
        ...random.pick([[], ['}'], ['mine']]),
      )
    const later = encode(`${lines.join('\n')}\n`)
    folder.put('f', later)
    const byFile = (
      await applyUndo(undoFile, { ...folder.options, stateDir: join(folder.base, 'other-state') })
    ).ok
      ? folder.bytes('f')
      : undefined
    folder.put('f', later)
    const { ok } = await folder.as('cli:.').call('undo_last_edit')
    if (!byFile) continue
    assert.deepEqual([ok, folder.bytes('f')], [true, byFile], `seed ${seed}`)
    agreed++
  }
  assert.ok(agreed > 30)
})

test('an undo file cannot leave the root, enter .git or pass through a symlink', async (context) => {
  const folder = await patched(context, envelope('*** Delete File: d/f'), {
    'd/f': 'x\n',
    'd/g': 'x\n',
  })
  const saved = readFileSync(folder.undoFile, 'utf8')
  const outside = join(folder.base, 'outside')
  mkdirSync(outside)
  const tampered = [
    ['OUTSIDE_ROOT', saved.replace('"d/f"', '"../outside/f"')],
    ['PROTECTED_PATH', saved.replace('"d/f"', '".git/hooks/f"')],
    ['OUTSIDE_ROOT', saved.replace('"madeFolders":[]', '"madeFolders":["../outside"]')],
    ['PATCH_MALFORMED', saved.replace('"removed":["', '"removed":["AAAA')],
    ['PATCH_MALFORMED', saved.slice(0, -9)],
    ['UNSUPPORTED', saved.replace('"version":1', '"version":2')],
  ]
  for (const [code, text] of tampered) {
    writeFileSync(folder.undoFile, text)
    await folder.refusesUndo(code)
  }
  writeFileSync(folder.undoFile, saved)
  renameSync(folder.path('d'), folder.path('e'))
  symlinkSync(outside, folder.path('d'))
  await folder.refusesUndo('OUTSIDE_ROOT')
  assert.deepEqual(readdirSync(outside), [])
})
