import assert from 'node:assert/strict'
import { test } from 'node:test'
import { LineworkError } from '../../src/errors.ts'
import { patchContent } from '../../src/patch/content.ts'
import { readPatch } from '../../src/patch/parse/parse.ts'
import { Content } from '../../src/text/content.ts'
import { parsePatch, statPatch } from '../../src/hosts/library/patch-text.ts'
import { seeded, seeds } from '../support/random.js'
import { scratchFolder } from '../support/scratch.js'
import { repositoryFor } from './git.js'
import { creation, diffOf, envelope } from './support.js'
import { changedTree, randomTree, writeTree } from './trees.js'

const rowsOf = (patch, options) =>
  parsePatch(patch, options).files.flatMap((file) => file.hunks.map((hunk) => hunk.lines))
const pathsOf = (patch, options) => statPatch(patch, options).files.map((file) => file.path)
const refuses = (patch, message, options, code = 'PATCH_MALFORMED') =>
  assert.throws(() => parsePatch(patch, options), { code, message })
const recount = { recount: true }

test('a count that is too low names the patch line; a recount takes every row and says so', () => {
  const patch = diffOf('f', '@@ -0,0 +1,2 @@', '+a', '+b', '+c')
  refuses(patch, /^Patch line 3: .*0 old and 2 new.*0 and 3/)
  assert.deepEqual(rowsOf(patch, recount), [['+a', '+b', '+c']])
  assert.match(parsePatch(patch, recount).notes[0], /Recounted the hunk at patch line 3/)
  refuses(diffOf('f', '@@ -1 +1 @@', '-a', '+b', '', '+c'), /Patch line 3/)
})

test('a count that is too high is recounted, unless the patch may have been cut short', () => {
  const patch = diffOf('f', '@@ -1,9 +1,9 @@', '-a', '+b', ' c')
  refuses(patch, /Patch line 3/)
  assert.deepEqual(rowsOf(patch, recount), [['-a', '+b', ' c']])
  const cut = diffOf('f', '@@ -1,9 +1,9 @@', ' c', '-a', '+b')
  refuses(cut, /cut short/, recount)
  refuses(`\`\`\`\n${cut}\`\`\`\nDone.`, /cut short/, recount)
  assert.deepEqual(pathsOf(cut + creation('g'), recount), ['f', 'g'])
})

test('no hunks is never a success', () => {
  for (const patch of [
    '',
    'Just words.',
    '--- a/f\n+++ b/f\n',
    'diff --git a/f b/f\n',
    'diff --git a/f b/f\nindex 1234567..89abcde 100644\n',
    diffOf('f', '@@'),
    envelope(),
  ])
    refuses(patch, /no (changes|hunks|rows)/)
  refuses('diff --git a/f b/f\nnew file mode 100644\nindex 0000000..89abcde\n', /cut short/)
  refuses('@@ -1 +1 @@\n-a\n+b\n', /belongs to no file/)
  refuses('*** Begin Patch\n*** Add File: f\n+a\n', /cut short/)
  refuses('\x1b[1mdiff --git a/f b/f\x1b[m\n', /--no-color/)
})

test('a row that lost its sign does not drop the rows after it', () => {
  refuses(diffOf('f', '@@', '-a', '+b', 'context', '-c', '+d'), /Patch line 6.*no sign/)
  refuses(diffOf('f', '@@', '-a', '+b', 'lost'), /Patch line 6.*no sign/)
  refuses(diffOf('f', '@@ -1 +1 @@', '-a', '+b', '+c', 'lost'), /Patch line 7.*no sign/, recount)
  refuses(diffOf('f', '@@', '-a', '+b', '```', '-c', '+d'), /Patch line 7.*outside any hunk/)
  refuses(diffOf('f', '@@', '+b', '+++ b/g', '@@', '-c'), /Patch line 5.*no "--- a/)
  refuses('diff --git a/f b/f\nnew file mode 100644\n--- /dev/null\n+++ b/f\nlost\n', /no hunks/)
  assert.match(
    parsePatch(diffOf('f', '@@', '+b', '', 'lost')).notes[0],
    /line 6, "lost", was taken as prose/,
  )
  refuses(envelope('*** Update File: f', '-a', 'context', '+b'), /Patch line 4/)
  assert.equal(rowsOf(diffOf('f', '@@ -1 +1 @@', '-a', '+b', '@@', '-y', '+z')).length, 2)
})

test('in a new file an empty line is added, and context is refused', () => {
  const created = (...rows) => `--- /dev/null\n+++ b/f\n@@\n${rows.join('\n')}\n`
  for (const patch of [
    created('+a', '', '+b'),
    envelope('*** Add File: f', '@@', '+a', '', '+b', '', '*** End of File'),
  ])
    assert.deepEqual(rowsOf(patch), [['+a', '+', '+b']])
  refuses(created('+a', '  b', '+c'), /Patch line 5: a new file has no context/)
})

test('a name that a model dressed up makes no odd file', () => {
  assert.deepEqual(
    pathsOf(
      envelope(
        '*** Add File: `f`',
        '*** Add File: g ***',
        '*** Add File: d/[n.md](http://n.md)',
        '*** Add File: [id](id)',
      ),
    ),
    ['f', 'g', 'd/n.md', '[id](id)'],
  )
  refuses(envelope('*** Add File: ~/f'), /does not expand/)
  const actionOf = (old, next, row) =>
    statPatch(`--- ${old}\n+++ ${next}\n@@\n${row}\n`).files.map(
      (file) => `${file.action} ${file.path}`,
    )[0]
  assert.deepEqual(
    [actionOf('a/dev/null', 'b/f', '+a'), actionOf('a/f', 'b/dev/null', '-a')],
    ['created f', 'deleted f'],
  )
  assert.deepEqual(
    [actionOf('a/dev/null', 'b/dev/null', '-a'), actionOf('/dev/null', 'b/dev/null', '+a')],
    ['edited dev/null', 'created dev/null'],
  )
})

test('an envelope may close its markers with stars, and repeat a unified header', () => {
  assert.deepEqual(
    rowsOf(
      `*** Begin Patch ***\n*** Update File: f\n${diffOf('f', '@@ -1 +1 @@', '-a')}*** End Patch ***`,
    ),
    [['-a']],
  )
})

test('a patch that cannot be read says why', () => {
  const patch = diffOf('f', '@@', '-a')
  refuses(patch.replaceAll('\n', '\r'), /lone CR/)
  refuses(`diff --git a/f b/f\n${patch}`.replaceAll('\n', '\r'), /lone CR/)
  refuses(patch.replaceAll('\n', '\\n'), /send real ones/)
  refuses(patch.replace(/^/gm, '> '), /quoted/)
  refuses('*** Update File: f\n@@\n-a\n', /outside "\*\*\* Begin Patch"/)
  refuses('\x1b[1mdiff --git a/f b/f\x1b[m\nBinary files a/f and b/f differ\n', /--no-color/)
})

test('prose, fences and a heredoc are unwrapped; a fence inside a hunk is content', () => {
  const patch = diffOf('f', '@@ -1,2 +1,2 @@', ' ```', '-```js', '+```ts')
  const wrappings = [
    `Here:\n\n\`\`\`diff\n${patch}\`\`\`\n- one\n+ two\n`,
    `git apply <<'EOF'\n${patch}EOF\n`,
    `${patch}\nThis does:\n- one thing\n`,
    `${patch}\n- one\n- two\n`,
    `\ufeff${patch}`,
    `${patch}   \n`,
  ]
  for (const wrapped of [
    ...wrappings,
    Buffer.from(`\ufeff${patch.replaceAll('\n', '\r\n')}`, 'utf16le'),
  ]) {
    for (const options of [{}, recount])
      assert.deepEqual(rowsOf(wrapped, options), [[' ```', '-```js', '+```ts']])
  }
  assert.deepEqual(rowsOf(`apply_patch <<'EOF'\n  ${envelope('*** Add File: f', '+a')}\nEOF`), [
    ['+a'],
  ])
})

test('an empty line inside a hunk is context, and one between hunks is not', () => {
  assert.deepEqual(
    rowsOf(
      diffOf('f', '@@ -1,3 +1,3 @@', '-a', '+b', '', ' c', '', '@@ -8,2 +8,2 @@', '-y', '+z', ''),
    ),
    [
      ['-a', '+b', ' ', ' c'],
      ['-y', '+z', ' '],
    ],
  )
  assert.deepEqual(rowsOf(diffOf('f', '@@', ' c', '', '-a', '', '@@ ... @@', '-y', '')), [
    [' c', ' ', '-a'],
    ['-y'],
  ])
})

test('rows that look like a file header or a mail signature are rows', () => {
  assert.deepEqual(rowsOf(diffOf('f', '@@ -1,2 +1,2 @@', '--- old', '+++ new', ' x')), [
    ['--- old', '+++ new', ' x'],
  ])
  assert.deepEqual(rowsOf(diffOf('f', '@@', ' x', '--- old', ' y')), [[' x', '--- old', ' y']])
  assert.deepEqual(rowsOf(diffOf('f', '@@ -1,2 +1 @@', ' x', '-- ', '-- ', '2.39.5')), [
    [' x', '-- '],
  ])
})

test("a diff quoted in a mail's message is not applied", () => {
  const mail = `From ${'a'.repeat(40)} Mon Sep 17 00:00:00 2001\nSubject: x\n\n${creation('quoted')}---\n f | 1 +\n 1 file changed, 1 insertion(+)\n\n${creation('f')}`
  assert.deepEqual(pathsOf(mail), ['f'])
})

test('prefixes are worked out, or stripped as told', () => {
  const between = (old, next) => `--- ${old}\n+++ ${next}\n@@ -1 +1 @@\n-a\n+b\n`
  assert.deepEqual(pathsOf(between('a/a/f', 'b/a/f') + creation('b/g')), ['a/f', 'b/g'])
  assert.deepEqual(pathsOf(between('a/f', 'a/f') + creation('g')), ['a/f', 'b/g'])
  assert.deepEqual(
    pathsOf(between('v1/x y\t2020-01-01 00:00:00 +0000', 'v2/x y\t2020-01-01 00:00:00 +0000')),
    ['x y'],
  )
  assert.deepEqual(pathsOf(between('"a/caf\\303\\251.txt"', '"b/caf\\303\\251.txt"')), ['café.txt'])
  assert.deepEqual(pathsOf(between('a/src/f', 'b/src/f'), { strip: 2 }), ['f'])
  refuses(between('f', 'f'), /lower -p/, { strip: 1 })
  refuses(between('"a/\\351"', '"b/\\351"'), /not UTF-8/)
})

test('combined diffs, context diffs and submodules are refused by name', () => {
  refuses('diff --cc f\nindex 1,2..3\n', /combined diff/, {}, 'UNSUPPORTED')
  refuses('*** a/f\n--- b/f\n***************\n*** 1 ****\n', /context diff/, {}, 'UNSUPPORTED')
  refuses('diff --git a/m b/m\nindex 1234567..89abcde 160000\n', /submodule/, {}, 'UNSUPPORTED')
  refuses(`${creation('f')}Submodule m 1234567..89abcde:\n`, /submodule/, {}, 'UNSUPPORTED')
})

test('past the limit of lines, a patch is refused before it is read', () => {
  refuses('\n'.repeat(5_000_001), /5 million lines/, {}, 'TOO_LARGE')
})

test('mangled patches are read or refused, and never crash the parser or the locator', async () => {
  const folder = scratchFolder()
  const repository = repositoryFor(folder)
  let tree = randomTree(seeded(7))
  for (let commit = 0; commit < 8; commit++, tree = changedTree(seeded(commit), tree)) {
    writeTree(folder.root, tree)
    repository.commit()
  }
  const mails = repository
    .run('format-patch', '--stdout', '--root', '-C', 'HEAD')
    .toString('latin1')
  const samples = [
    ...mails.split(/(?=^diff --git)/m),
    envelope(
      '*** Update File: f',
      '*** Move to: g',
      '@@ end',
      ' }',
      '-end',
      '+x',
      '*** End of File',
      '*** Add File: h',
      '+x',
      '*** Delete File: i',
    ),
  ]
  const pieces = [
    '@@',
    '@@ -1,0 +1,99999999999 @@',
    '"',
    '\\',
    '\n',
    '\r',
    '\0',
    '--- ',
    '+++ /dev/null',
    'delta 5\n',
    'literal 999999999999\n',
    ' ',
    '-',
    '+',
    '\xef\xbb\xbf',
    '\xff',
  ]
  const content = new Content(Buffer.from('}\nend\n\n}\nend\n  same\n'))
  const outcomes = { read: 0, refused: 0 }
  for (const seed of seeds(4000)) {
    const random = seeded(seed)
    let text = random.pick(samples)
    for (let cuts = 1 + random.below(4); cuts > 0; cuts--) {
      const at = random.below(text.length)
      const filling = random.pick([
        '',
        random.pick(pieces),
        random.pick(samples).slice(random.below(200), 300),
      ])
      text = text.slice(0, at) + filling + text.slice(at + random.pick([0, 1, 20, text.length]))
    }
    try {
      for (const file of readPatch(Buffer.from(text, 'latin1'), { recount: random.chance(0.5) })
        .files) {
        if (!file.binary || file.binary.forward)
          await patchContent(file, {
            name: 'f',
            content,
            fuzz: 2,
            decode: async () => undefined,
          }).catch((error) => assert.ok(error instanceof LineworkError, error.stack))
      }
      outcomes.read++
    } catch (error) {
      assert.ok(error instanceof LineworkError, `seed ${seed}: ${error.stack}`)
      outcomes.refused++
    }
  }
  assert.ok(outcomes.read > 400 && outcomes.refused > 400, JSON.stringify(outcomes))
})

test('long runs of one character or one line do not hang the parser', () => {
  const starts = [
    '',
    'diff --git ',
    '--- ',
    'Binary files ',
    '--- a\n+++ b\n@@',
    '--- a\n+++ b\n@@\n-a\n',
    '*** Begin Patch\n*** Update File: f\n',
    `From ${'a'.repeat(40)}\n`,
  ]
  for (const start of starts) {
    for (const unit of [
      ' ',
      '\n',
      '"',
      '\\',
      '@',
      'a/',
      ' and ',
      '---\n',
      '\n ',
      '\n\n-',
      '--- a\n+++ b\n',
      'Only in ',
    ]) {
      try {
        assert.ok(
          readPatch(`${start}${unit.repeat(30_000)}x differ\n+++ b\n`, recount).files.length > 0,
        )
      } catch (error) {
        assert.ok(error instanceof LineworkError, error.stack)
      }
    }
  }
})
