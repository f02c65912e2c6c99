/** What `backstory` answers. */
import * as v from 'valibot'
import type { LineRange } from '../text/line-map.ts'

const commitSchema = v.object({
  sha: v.string(),
  author: v.string(),
  date: v.string(),
  subject: v.string(),
})

const fullCommitSchema = v.object({
  ...commitSchema.entries,
  body: v.optional(v.string()),
  /** The pull requests and issues that it or its merge names: `#12`, `owner/name#12`, `!12` or an address. */
  references: v.optional(v.array(v.string())),
  /** The merge that brought it in, where that names one. */
  merge: v.optional(v.object({ sha: v.string(), subject: v.string() })),
})

const originSchema = v.object({
  /** Such as `dsh`, `claude` or an MCP client's name. */
  agent: v.optional(v.string()),
  session: v.string(),
  turn: v.optional(v.number()),
  tool: v.string(),
  date: v.string(),
  prompt: v.optional(v.string()),
  /** The request before a prompt that only agrees. */
  earlier: v.optional(v.string()),
  /** What a subagent was told, and where the person's prompt was written. */
  brief: v.optional(v.string()),
  lead: v.optional(v.object({ session: v.string(), turn: v.number() })),
  /** The model's own reason, which no person wrote. */
  why: v.optional(v.string()),
  /** It is from a git note, and so is someone else's unchecked word: `linework share`'s, or git-ai's. */
  source: v.optional(v.picklist(['shared', 'git-ai'])),
  /** Who shared it, as the note says. */
  by: v.optional(v.string()),
  /** Only git-ai records it. */
  model: v.optional(v.string()),
  /** The change was seen around a shell command or another agent's tool, not made by Linework. */
  inferred: v.optional(v.boolean()),
})

/** One-based and inclusive. */
const rangeSchema = v.object({ line: v.number(), endLine: v.number() })

export const storySchema = v.object({
  path: v.string(),
  totalLines: v.number(),
  lines: v.array(
    v.object({
      number: v.number(),
      text: v.string(),
      /** Empty for a row that was cut, and where a person is asking. */
      anchor: v.string(),
      commit: v.optional(commitSchema),
      /** Git could not say which commit it is from, so it may well be committed. */
      commitUnknown: v.optional(v.boolean()),
      origin: v.optional(originSchema),
      /** With no origin: the command that was running when it appeared. Someone else may have written it. */
      during: v.optional(
        v.object({ entry: v.number(), date: v.string(), command: v.optional(v.string()) }),
      ),
      explanation: v.optional(v.string()),
    }),
  ),
  /** Each commit of `lines` once, in full. */
  commits: v.array(fullCommitSchema),
  /** With `history`: every commit that changed these lines, newest first. */
  history: v.optional(v.array(fullCommitSchema)),
  /** Changes to this file that only the host's session log knows of. It does not say to which lines. */
  logged: v.optional(v.array(originSchema)),
  explanations: v.array(v.object({ ...rangeSchema.entries, explanation: v.string() })),
  unexplained: v.array(rangeSchema),
  /** The evidence that could not be had, and why. */
  missing: v.array(v.string()),
  /** The lines that were asked for and did not fit. */
  rest: v.optional(rangeSchema),
})

export type Story = v.InferOutput<typeof storySchema>
export type StoryLine = Story['lines'][number]
export type Commit = v.InferOutput<typeof fullCommitSchema>
export type Origin = v.InferOutput<typeof originSchema>
export type NumberedRange = v.InferOutput<typeof rangeSchema>

export const numbered = ({ from, to }: LineRange): NumberedRange => ({
  line: from + 1,
  endLine: to,
})

export const uniqueCommits = (commits: readonly Commit[]): Commit[] => [
  ...new Map(commits.map((commit) => [commit.sha, commit])).values(),
]
