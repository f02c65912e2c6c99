// The ast-grep command, to compare with.
import { execFileSync } from 'node:child_process'
import { createRequire } from 'node:module'

const { resolveBinaryPath } = createRequire(import.meta.url)('@ast-grep/cli/postinstall.js')

/** Runs `ast-grep run` in `folder`, and returns what it prints. Its status is 1 when nothing matches. */
export function astGrepCommand(folder, words, { path = '.', output = 'pipe' } = {}) {
  try {
    return execFileSync(resolveBinaryPath(), ['run', ...words, path], {
      cwd: folder,
      encoding: 'utf8',
      maxBuffer: 2 ** 30,
      stdio: ['ignore', output, 'pipe'],
    })
  } catch (error) {
    if (error.status !== 1) throw error
    return error.stdout
  }
}

/** Each match as `path:line`, sorted. */
export function commandMatches(folder, { pattern, language }) {
  const records = astGrepCommand(folder, [
    `--pattern=${pattern}`,
    `--lang=${language}`,
    '--json=stream',
  ])
    .split('\n')
    .filter(Boolean)
  return records
    .map((record) => JSON.parse(record))
    .map(
      ({ file, range }) =>
        `${file.replaceAll('\\', '/').replace(/^\.\//, '')}:${range.start.line + 1}`,
    )
    .toSorted()
}

/** The command leaves a match inside another for its next run, so it is run until none is left. The rewrite must not match the pattern. */
export function commandRewrite(folder, { pattern, rewrite, language }) {
  for (
    let round = 0;
    round < 20 && commandMatches(folder, { pattern, language }).length > 0;
    round++
  ) {
    astGrepCommand(folder, [
      `--pattern=${pattern}`,
      `--rewrite=${rewrite}`,
      `--lang=${language}`,
      '--update-all',
    ])
  }
}
