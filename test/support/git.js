import { execFileSync } from 'node:child_process'

const IDENTITY = [
  '-c',
  'user.name=Test',
  '-c',
  'user.email=test@example.invalid',
  '-c',
  'init.defaultBranch=main',
]

/** Runs git in a folder, and returns its output. */
export const git = (cwd, ...args) =>
  execFileSync('git', [...IDENTITY, ...args], { cwd, encoding: 'utf8', stdio: 'pipe' })

/** Commits everything in a folder, which becomes a repository if it is none. */
export function commitAll(cwd, message = 'Change') {
  for (const args of [['init'], ['add', '-A'], ['commit', '--allow-empty', '-m', message]])
    git(cwd, ...args)
}
