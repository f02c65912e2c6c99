// Real git, cut off from the user's configuration.
import { spawnSync } from 'node:child_process'
import { devNull } from 'node:os'

const ENVIRONMENT = {
  ...process.env,
  GIT_CONFIG_GLOBAL: devNull,
  GIT_CONFIG_NOSYSTEM: '1',
  LC_ALL: 'C',
}
for (const role of ['AUTHOR', 'COMMITTER'])
  Object.assign(ENVIRONMENT, {
    [`GIT_${role}_NAME`]: 'Test',
    [`GIT_${role}_EMAIL`]: 'test@example.invalid',
  })

export function tryGit(cwd, words, input) {
  return spawnSync('git', ['-c', 'gc.auto=0', ...words], {
    cwd,
    input,
    env: ENVIRONMENT,
    maxBuffer: 1 << 30,
  })
}

/** Standard output, as bytes. */
export function git(cwd, words, input) {
  const { status, stdout, stderr } = tryGit(cwd, words, input)
  if (status !== 0) throw new Error(`git ${words.join(' ')}: ${stderr}`)
  return stdout
}

export const gitText = (cwd, ...words) => git(cwd, words).toString().trim()

/** Git for a work tree whose repository lies beside it, so that the tree holds nothing but the files. */
export function repositoryFor({ base, root }) {
  git(base, ['init', '-q', '--bare', 'repository'])
  const run = (...words) =>
    git(root, [`--git-dir=${base}/repository`, `--work-tree=${root}`, ...words])
  return {
    run,
    commit() {
      run('add', '-A')
      run('commit', '-q', '--allow-empty', '-m', 'Change')
    },
  }
}
