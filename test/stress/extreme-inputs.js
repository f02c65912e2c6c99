// Inputs that are large or that invite quadratic work. At scale 1 they are ten times what users bring; the benchmark runs them so.
import { seeded } from '../support/random.js'
import { numberedLines } from '../support/scratch.js'

const codeLines = (count) => numberedLines(count, '  const value = compute(argument), line =')

function shuffled(text) {
  const random = seeded(1)
  return text
    .split(/(?<=\n)/)
    .map((line) => [random.below(2 ** 30), line])
    .sort(([left], [right]) => left - right)
    .map(([, line]) => line)
    .join('')
}

const hunk = (name, body, counts) => `--- a/${name}\n+++ b/${name}\n@@ ${counts} @@\n${body}`
const editFirst = ([anchor]) => [['edit', { file_path: 'a', replace: anchor, text: 'changed' }]]
const literal = (old_string, new_string, more) => () => [
  ['edit', { file_path: 'a', old_string, new_string, ...more }],
]

/**
 * Each has the `files` to start with. The file `a` is read, and then changed `outside`; `calls` gives, from its anchors, the calls to make.
 * The last of them succeeds, or is refused with `code`.
 */
export const extremeInputs = (scale) => ({
  'one edit in a million lines (49 MB)': {
    files: () => ({ a: codeLines(1_000_000 * scale) }),
    calls: editFirst,
  },
  'an edit and its undo in a million lines': {
    files: () => ({ a: codeLines(1_000_000 * scale) }),
    calls: (anchors) => [...editFirst(anchors), ['undo_last_edit']],
  },
  'an edit in a 5 MB line': {
    files: () => ({ a: `${'word '.repeat(1_000_000 * scale)}needle\n` }),
    calls: literal('needle', 'pin'),
  },
  '`replace_all` in 50,000 equal lines': {
    files: () => ({ a: 'same\n'.repeat(50_000 * scale) }),
    calls: literal('same', 'other', { replace_all: true }),
  },
  '`replace_all` at its limit, in 250,000 lines': {
    files: () => ({ a: codeLines(250_000 * scale) }),
    calls: literal('compute', 'derive', { replace_all: true }),
  },
  '`replace_all` in a million lines': {
    files: () => ({ a: 'same\n'.repeat(1_000_000) }),
    calls: literal('same', 'other', { replace_all: true }),
    code: 'TOO_LARGE',
  },
  'an edit after an outside change to 50,000 equal lines': {
    files: () => ({ a: 'same\n'.repeat(50_000 * scale) }),
    outside: (text) => text.slice(5),
    calls: editFirst,
    code: 'ANCHOR_STALE',
  },
  'an edit after 200,000 lines were shuffled': {
    files: () => ({ a: codeLines(200_000 * scale) }),
    outside: shuffled,
    calls: editFirst,
    code: 'ANCHOR_STALE',
  },
  'a `write` that shuffles 200,000 lines': {
    files: () => ({ a: codeLines(200_000 * scale) }),
    calls: () => [['write', { file_path: 'a', content: shuffled(codeLines(200_000 * scale)) }]],
  },
  'an `old_string` that nearly matches everywhere': {
    files: () => ({ a: 'same\n'.repeat(200_000 * scale) }),
    calls: literal(`${'same\n'.repeat(2000)}other\n${'same\n'.repeat(2000)}`, ''),
    code: 'NO_MATCH',
  },
  'an `old_string` that nearly matches all through a 5 MB line': {
    files: () => ({ a: `${'word '.repeat(1_000_000 * scale)}\n` }),
    calls: literal(`${'word '.repeat(350)}other ${'word '.repeat(350)}`, ''),
    code: 'NO_MATCH',
  },
  'a hunk that nearly matches everywhere': {
    files: () => ({ a: 'same\n'.repeat(200_000 * scale) }),
    calls: () => [
      [
        'patch_apply',
        { patch: hunk('a', `${'-same\n'.repeat(2000)}-other\n+new\n`, '-1,2001 +1') },
      ],
    ],
    code: 'PATCH_CONFLICT',
  },
  'a hunk that fits everywhere': {
    files: () => ({ a: 'same\n'.repeat(200_000 * scale) }),
    calls: () => [
      [
        'patch_apply',
        {
          patch:
            '*** Begin Patch\n*** Update File: a\n@@\n same\n-same\n+new\n same\n*** End Patch\n',
        },
      ],
    ],
    code: 'AMBIGUOUS_MATCH',
  },
  'a patch of 10,000 files': {
    files: () =>
      Object.fromEntries(
        ['a', ...Array(10_000 * scale).keys()].map((name) => [name, `${name}\nold\n`]),
      ),
    calls: () => [
      [
        'patch_apply',
        {
          patch: Array.from({ length: 10_000 * scale }, (_, name) =>
            hunk(name, ` ${name}\n-old\n+new\n`, '-1,2 +1,2'),
          ).join(''),
        },
      ],
    ],
  },
  'a pathological regex': {
    files: () => ({ a: `${'a'.repeat(5000)}\n`.repeat(1000 * scale) }),
    calls: () => [['grep', { pattern: '(a+)+(a*)*b' }]],
  },
})
