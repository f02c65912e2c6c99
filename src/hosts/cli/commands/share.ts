import type { Command } from 'commander'
import { describeOrigin } from '../../../backstory/render.ts'
import { NOTES_REF } from '../../../backstory/share/note.ts'
import { planNotes, type PlannedNote } from '../../../backstory/share/plan.ts'
import { LineworkError } from '../../../errors.ts'
import { addNotes, fetchNotes, identityOf, pushNotes } from '../../../system/git/notes.ts'
import { count } from '../../../text/words.ts'
import { inRepository, onBranch } from '../branch.ts'
import { addHistoryOptions, type CommonOptions } from '../options.ts'
import {
  confirm,
  EXIT,
  lines,
  oneLine,
  paint,
  print,
  printJson,
  UsageError,
  type Text,
} from '../terminal.ts'

interface Options extends CommonOptions {
  readonly prompts?: boolean
  readonly yes?: boolean
  readonly push?: string | true
  readonly fetch?: string | true
}

export function define(command: Command): void {
  command
    .description(
      `Write the origins of committed lines to git notes, for your team. They go to ${NOTES_REF}, and hold the agent, the turn and the time.`,
    )
    .argument('[revisions]', 'A commit, or a range such as main..HEAD. Default: HEAD.')
    .option('--prompts', 'Add the redacted prompts, after showing them.')
    .option('-y, --yes', 'Add them without asking.')
    .option('--push [remote]', 'Push the notes that have been written. Default: origin.')
    .option('--fetch [remote]', "Fetch other people's notes. Default: origin.")
  addHistoryOptions(command)
}

export async function run([revisions]: string[], options: Options): Promise<number> {
  const say = (text: string) => options.json || print(process.stdout, text)
  const [from, to] = [options.fetch, options.push].map((given) =>
    given === true ? 'origin' : given,
  )
  if (from === '' || to === '') throw new UsageError('The name of a remote cannot be empty.')
  const result: { fetched?: boolean; notes?: object[]; pushed?: boolean } = {}

  if (from) {
    result.fetched =
      (await inRepository(options.root, (place) => fetchNotes(place, NOTES_REF, from))) !==
      undefined
    say(
      result.fetched ? `Fetched the notes of ${oneLine(from)}.` : `${oneLine(from)} has no notes.`,
    )
  }
  // A bare --push sends what was chosen before, and no more.
  if (revisions !== undefined || options.prompts || (!from && !to)) {
    const notes = await write(revisions ?? 'HEAD', options)
    result.notes = notes.map(({ name, path, origins }) => ({ name, path, origins }))
    const next = to ? '' : ' `linework share --push` publishes them.'
    say(
      notes.length > 0
        ? `Wrote the origins of ${count(notes.length, 'file')} to ${NOTES_REF}.${next}`
        : 'There are no new origins to share. Only committed lines count.',
    )
  }
  if (to) {
    result.pushed = await inRepository(options.root, (place) => pushNotes(place, NOTES_REF, to))
    say(
      result.pushed
        ? `Pushed the notes to ${oneLine(to)}.`
        : `There are no new notes for ${oneLine(to)}. \`linework share\` writes them.`,
    )
  }
  if (options.json) printJson({ ok: true, ...result })
  return EXIT.done
}

async function write(
  revisions: string,
  { root, prompts = false, yes, json }: Options,
): Promise<PlannedNote[]> {
  const notes = await onBranch(root, revisions, async (branch) => {
    const { name } = await identityOf(branch.site.repository)
    return planNotes(branch, { by: name, withPrompts: prompts })
  })
  const preview = previewOf(notes)
  if (preview.length > 0) {
    const heading = 'Everyone who can read the repository will be able to read these prompts:'
    print(json ? process.stderr : process.stdout, lines([heading, ...preview, '']))
    if (!yes && !(process.stdin.isTTY && (await confirm('Share them?'))))
      throw new LineworkError(
        'CANCELLED',
        'Nothing was written. To share these prompts without a question, add --yes.',
      )
  }
  const texts = new Map(notes.map(({ name, text }) => [name, text]))
  if (texts.size > 0) await inRepository(root, (place) => addNotes(place, NOTES_REF, texts))
  return notes
}

/** Each prompt once, in full, as the notes have it. */
function previewOf(notes: readonly PlannedNote[]): Text[] {
  const origins = notes
    .flatMap((note) => note.origins)
    .filter(({ prompt, earlier }) => prompt || earlier)
  const turns = Map.groupBy(origins, ({ session, turn, prompt, earlier }) =>
    JSON.stringify([session, turn, prompt, earlier]),
  )
  return [...turns.values()].flatMap(([origin]) => [
    '',
    paint('cyan', describeOrigin(origin!)),
    ...[origin!.earlier, origin!.prompt]
      .flatMap((text) => text?.split('\n') ?? [])
      .map((row) => `  > ${row}`),
  ])
}
