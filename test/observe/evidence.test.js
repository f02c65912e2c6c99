import assert from 'node:assert/strict'
import { sep } from 'node:path'
import { test } from 'node:test'
import { checksOut, detaches, namedIn } from '../../src/history/observe/evidence.ts'

test("a command's text shows whether git writes its files, and whether it leaves a process behind", () => {
  const plain = [
    'make && git status',
    'sed -i "s/a/b & c/" f 2>&1',
    'git add -A',
    'cd x; & python gen.py',
    'git merge-base a b',
    "cat > f <<'E'\na & b\nE",
  ]
  const checkouts = [
    'git -C "my dir" stash pop',
    'cd x && git pull',
    String.raw`& "C:\Git\Git.exe" restore .`,
    'git show HEAD~1:a > a',
  ]
  const detached = ['npm run watch &', 'nohup make', '"a" & b', 'start-threadjob { x }']
  const all = [...plain, ...checkouts, ...detached]
  assert.deepEqual([all.filter(checksOut), all.filter(detaches)], [checkouts, detached])
})

test('a command names a file by its last parts, however it is quoted', () => {
  const names = (command) => namedIn(command)(['', 'project', 'src', 'my file.ts'].join(sep))
  for (const command of [
    'x "src/my file.ts"',
    "x>'./my file.ts'",
    String.raw`x my\ file.ts;y`,
    String.raw`x ".\src\my file.ts"`,
  ])
    assert.ok(names(command), command)
  for (const command of ['x src', 'x "lib/my file.ts"', 'x file.ts', 'x "my file.tsx"'])
    assert.ok(!names(command), command)
})
