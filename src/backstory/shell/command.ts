/** What a shell command's text gives away. What a script does with git is seen in the repository instead. */

const GIT_OPTION = String.raw`-[Cc]\s+(?:"[^"]*"|'[^']*'|\S+)|--[\w-]+(?:=\S+)?`
const gitRunning = (subcommands: string) =>
  new RegExp(String.raw`\bgit(?:\.exe)?(?:\s+(?:${GIT_OPTION}))*\s+(?:${subcommands})(?![\w-])`)

const MOVES_TREE = gitRunning(
  'checkout|checkout-index|switch|restore|reset|stash|merge|merge-file|rebase|pull|cherry-pick|revert|' +
    'am|apply|mv|worktree|bisect|submodule|clone|read-tree|sparse-checkout|archive',
)
/** `git show REV:path > path` is a checkout by other means. */
const WRITES_BLOB = new RegExp(`${gitRunning('show|cat-file').source}[^;&\\n]*[>|]`)
const STAGES = gitRunning('add')
const DETACHES =
  /(?<![&|>])&\s*(?:$|[;)\n])|\s&\s|\b(?:nohup|setsid|disown|Start-Job|Start-Process)\b/
const QUOTED_OR_HERE_DOCUMENT = /<<-?\s*["']?(\w+)["']?[^]*?\n\s*\1\b|'[^']*'|"(?:[^"\\]|\\.)*"/g

/** Whether what changes while it runs can be taken for the agent's own work. */
export function isOwnWork(command: string): boolean {
  return (
    !MOVES_TREE.test(command) &&
    !WRITES_BLOB.test(command) &&
    !DETACHES.test(command.replace(QUOTED_OR_HERE_DOCUMENT, ''))
  )
}

export const stagesFiles = (command: string): boolean => STAGES.test(command)
