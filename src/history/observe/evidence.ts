/** What a person saves during a command cannot be told from its work. These are the signs in a command's text that a change is its own. */
import { sep } from 'node:path'
import { changedHunks, isText, type FileChange } from '../../change/file-change.ts'

/** A command that is over sooner leaves nobody the time to type and save. */
export const TOO_SOON_TO_TYPE_MS = 1000
/** Shorter lines, such as a brace, are in any command by chance. */
const MIN_QUOTED_LENGTH = 4
const MAX_QUOTED_LINES = 2000

const GIT_OPTION = String.raw`-[Cc]\s+(?:"[^"]*"|'[^']*'|\S+)|--[\w-]+(?:=\S+)?`
const gitRunning = (subcommands: string) =>
  new RegExp(
    String.raw`\bgit(?:\.exe)?["']?(?:\s+(?:${GIT_OPTION}))*\s+(?:${subcommands})(?![\w-])`,
    'i',
  )
const RUNS_CHECKOUT = gitRunning(
  'checkout|checkout-index|switch|restore|reset|clean|stash|merge|merge-file|rebase|pull|cherry-pick|revert|' +
    'am|apply|worktree|bisect|submodule|clone|read-tree|sparse-checkout|archive',
)
/** `git show REV:path > path` is a checkout by other means. */
const WRITES_BLOB = new RegExp(`${gitRunning('show|cat-file').source}[^;&\\n]*[>|]`, 'i')
const DETACHES =
  /(?<![&|>])&\s*(?:$|[;)\n])|(?<=[^\s;|&({=])[ \t]+&\s|\b(?:nohup|setsid|disown|Start-(?:Job|ThreadJob|Process))\b/i
const READER =
  /^\s*(?:(?:cat|head|tail|less|grep|rg|ls|wc|diff|stat|sleep|cd|echo|git (?:diff|log|show|status|blame))(?:\s|$)|$)/
const QUOTED_OR_HERE_DOCUMENT = /<<-?\s*["']?(\w+)["']?[^]*?\n\s*\1\b|'[^']*'|"(?:[^"\\]|\\.)*"/g

/** Whether it has git write files, whose lines are then nobody's new work. */
export const checksOut = (command: string): boolean =>
  RUNS_CHECKOUT.test(command) || WRITES_BLOB.test(command)

/** Whether it runs `git reset`, and each time in a mode that checks the files out. */
export function resetsHard(command: string): boolean {
  const resets = command.match(/\breset\b[^;&|\n]*/g)
  return resets?.every((reset) => /--(?:hard|merge|keep)\b/.test(reset)) ?? false
}

/** Whether it leaves a process behind, which may write later. */
export const detaches = (command: string): boolean =>
  DETACHES.test(command.replace(QUOTED_OR_HERE_DOCUMENT, '_'))

/** Whether it plainly writes no file, as `cat a.txt | head` does not. Then a file's name in it proves nothing. */
export const onlyReads = (command: string): boolean =>
  !/[>`]|\$\(|--output/.test(command) && command.split(/[;&|\n]/).every((part) => READER.test(part))

/** Gives a test for whether `command` names a real path, by any number of its last parts. */
export function namedIn(command: string): (path: string) => boolean {
  const quoted = Array.from(
    command.matchAll(/'([^'\n]*)'|"([^"\n]*)"/g),
    (match) => match[1] ?? match[2]!,
  )
  const bare = command.split(/(?<!\\)[\s;&|<>()=,'"`]+/).map((word) => word.replaceAll('\\ ', ' '))
  const words = new Set(
    [...quoted, ...bare].map((word) =>
      word.replaceAll('\\', '/').replace(/^(?:\.\.?\/)+|^\/|\/\*?$/g, ''),
    ),
  )
  return (path) => {
    const parts = path.split(sep).filter(Boolean)
    return parts.some((_, index) => words.has(parts.slice(index).join('/')))
  }
}

/** Whether the command's text holds every line that the change adds. */
export function holdsText(command: string, file: FileChange): boolean {
  if (!file.to || !isText(file.to)) return false
  const { content } = file.to
  let longest = 0
  let lines = 0
  for (const { after } of changedHunks(file)) {
    for (let line = after.from; line < after.to; line++) {
      const text = content
        .slice(line, line + 1)
        .toString()
        .trim()
      if (++lines > MAX_QUOTED_LINES || !command.includes(text)) return false
      longest = Math.max(longest, text.length)
    }
  }
  return longest >= MIN_QUOTED_LENGTH
}
