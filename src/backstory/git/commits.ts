/** Reads commit objects. */
import { GitError, type GitObject, type ObjectReader } from '../../system/git/run.ts'
import { clip } from '../../text/words.ts'
import type { Commit } from '../story.ts'

const MAX_SUBJECT_LENGTH = 200
const MAX_BODY_LENGTH = 1500
const MAX_REFERENCES = 8
/** `#12` and `owner/name#12`; GitLab's `!12`; the address of a pull request, a merge request or an issue. */
const REFERENCE =
  /(?<![\w&/.-])(?:[\w.-]{1,100}\/[\w.-]{1,100})?[#!][1-9]\d{0,7}\b|https?:\/\/\S{1,200}?\/(?:pulls?|pull-requests|merge_requests|issues)\/\d+/g

export interface ParsedCommit extends Commit {
  readonly parents: readonly string[]
}

export async function readCommit(objects: ObjectReader, sha: string): Promise<ParsedCommit> {
  const object = await objects.read(sha)
  if (!object) throw new GitError(`git has lost commit ${sha}`)
  return parseCommit(object)
}

function parseCommit({ sha, bytes }: GitObject): ParsedCommit {
  const text = decoderFor(
    /^encoding (.+)/m.exec(bytes.toString('latin1', 0, bytes.indexOf('\n\n')))?.[1],
  ).decode(bytes)
  const divide = text.indexOf('\n\n')
  const headers = divide === -1 ? text : text.slice(0, divide)
  const message = text.slice(headers.length).replaceAll('\r\n', '\n').trim()
  const [, author = '', seconds = '0', zone = '+0000'] =
    /^author (.*?) ?<[^>]*> (\d+) ([+-]\d{4})/m.exec(headers) ?? []
  const subject = message.split('\n\n', 1)[0]!
  const body = message.slice(subject.length).trim()
  const references = [...new Set(message.match(REFERENCE))].slice(0, MAX_REFERENCES)
  return {
    sha,
    author,
    date: isoDate(Number(seconds), zone),
    subject: clip(subject.replaceAll('\n', ' '), MAX_SUBJECT_LENGTH),
    ...(body && { body: clip(body, MAX_BODY_LENGTH) }),
    ...(references.length > 0 && { references }),
    parents: Array.from(headers.matchAll(/^parent (\w+)/gm), (match) => match[1]!),
  }
}

export function withoutParents({ parents: _parents, ...commit }: ParsedCommit): Commit {
  return commit
}

/** In the author's own time zone, as git's `%aI` gives it. */
function isoDate(seconds: number, zone: string): string {
  const minutes =
    (zone[0] === '-' ? -1 : 1) * (Number(zone.slice(1, 3)) * 60 + Number(zone.slice(3)))
  const local = new Date((seconds + minutes * 60) * 1000).toJSON() ?? new Date(0).toJSON()
  return `${local.slice(0, 19)}${zone.slice(0, 3)}:${zone.slice(3)}`
}

function decoderFor(encoding = 'utf-8') {
  try {
    return new TextDecoder(encoding)
  } catch {
    // A commit may name any encoding at all.
    return new TextDecoder()
  }
}
