// The laws of editing by name, for one declaration. The test runs them on made-up files, and the benchmark on real ones.
import { extname } from 'node:path'
import { parseFile } from '../../src/syntax/declarations.ts'
import { Content } from '../../src/text/content.ts'
import { Document } from '../../src/text/document.ts'

export async function parse(name, bytes) {
  return parseFile(await Document.open(name, new Content(bytes)))
}

const nameOf = ({ path }) => `@${path.join('.')}`

/** The declarations that a name alone picks out, also after they have moved. */
export function namedDeclarations({ declarations }) {
  const byName = Map.groupBy(declarations, nameOf)
  return declarations.filter(
    (found) =>
      byName.get(nameOf(found)).length === 1 && !found.path.some((key) => /^\d+$/.test(key)),
  )
}

/**
 * `project` has `call`, `put` and `bytes`. Gives the outcome of each trip: "same", "refused", "skipped", or what went wrong.
 * A move back that differs only in empty lines is "respaced": where a file spaces unevenly, its old gap is not known.
 */
export async function roundTrips(project, parsed, declaration) {
  const { document } = parsed
  const { name: file_path, content } = document
  const name = nameOf(declaration)
  const edit = (item) => project.call('edit', { file_path, edits: [item] })
  const withoutGaps = (bytes) =>
    bytes
      .toString()
      .replace(/(?<=^|\n)[ \t]*\r?\n/g, '')
      .trimEnd()
  const compare = () => {
    const bytes = project.bytes(file_path)
    if (bytes.equals(content.bytes)) return 'same'
    return withoutGaps(bytes) === withoutGaps(content.bytes) ? 'respaced' : 'other bytes'
  }
  const parses = async () =>
    (await parse(file_path, project.bytes(file_path))).errors.length <= parsed.errors.length
  const thereAndBack = async (away, goBack) => {
    if (!(await edit(away)).ok) return 'refused'
    if (!(await parses())) return 'parse error'
    return (await goBack()).ok ? compare() : 'refused on the way back'
  }

  // In TOML, a table and a key can have one parent, but cannot change places.
  const depthOf = ({ line }) => /^\s*\[?/.exec(document.line(line))[0]
  const siblings = namedDeclarations(parsed).filter(
    (found) => found.parent === declaration.parent && depthOf(found) === depthOf(declaration),
  )
  const touch = (upper, lower) =>
    upper && lower && upper.to <= lower.from && document.text(upper.to, lower.from).trim() === ''
  const index = siblings.indexOf(declaration)
  const [previous, next] = [siblings[index - 1], siblings[index + 1]]
  const homes = [
    touch(previous, declaration) && {
      after: nameOf(previous),
      gap: declaration.from - previous.to,
    },
    touch(declaration, next) && { before: nameOf(next), gap: next.from - declaration.to },
  ]
  // As a person would, go back beside the nearer neighbour.
  const { gap, ...home } =
    homes.filter(Boolean).toSorted((one, other) => one.gap - other.gap)[0] ?? {}
  const far = next ? { after: nameOf(siblings.at(-1)) } : { before: nameOf(siblings[0]) }
  const other = `away${extname(file_path)}`

  const trips = {
    async replace() {
      const read = await project.call('read', { file_path, symbol: name })
      if (!read.ok) return 'refused'
      if (
        read.value.lines.length < declaration.to - declaration.from ||
        read.value.anchors.includes('')
      )
        return 'skipped'
      const result = await edit({ replace: name, text: `${read.value.lines.join('\n')}\n` })
      return result.ok ? compare() : 'refused'
    },
    delete: () => thereAndBack({ delete: name }, () => project.call('undo_last_edit')),
    move: () =>
      gap === undefined
        ? 'skipped'
        : thereAndBack({ move: name, ...far }, () => edit({ move: name, ...home })),
    'move to a file'() {
      if (gap === undefined || declaration.depth > 0 || declaration.listItem) return 'skipped'
      project.put(other, '')
      return thereAndBack({ move: name, to: other }, () =>
        edit({ move: name, from_path: other, ...home }),
      )
    },
  }
  const outcomes = {}
  for (const [trip, run] of Object.entries(trips)) {
    project.put(file_path, content.bytes)
    project.newSession()
    outcomes[trip] = await run()
    project.onOutcome?.(trip, outcomes[trip], name)
  }
  return outcomes
}

/** A scratch folder as `roundTrips` needs it. Each trip has a session of its own, which has seen nothing. */
export function withSessions(folder, workspace) {
  let sessions = 0
  return {
    ...folder,
    newSession: () => sessions++,
    call: (tool, given) => workspace.session(`trip ${sessions}`).call(tool, given),
  }
}
