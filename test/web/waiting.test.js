// `/undo` and `/redo` beside a running subagent, in the real `dsh web`.
import assert from 'node:assert/strict'
import { after, before, test } from 'node:test'
import { homeWithPlugin } from '../../harness/driver/home.js'
import { startWeb, waitFor } from '../../harness/driver/web.js'
import { afterSubagents } from '../../src/hosts/dsh/commands/idle.ts'
import { slashCommand, write } from '../support/dsh.js'
import { scratchFolder } from '../support/scratch.js'
import { withSubagent } from './subagent.js'

let web
before(async () => (web = await startWeb({ home: await homeWithPlugin('web') })))
after(() => web.stop())

async function start() {
  const project = scratchFolder()
  const { sessionId } = await web.request('session.create', { cwd: project.root })
  const eventCount = async (type) =>
    (await web.request('session.history', { sessionId })).events.filter(
      ({ event }) => event.type === type,
    ).length
  const until = (type, count) =>
    waitFor(
      () => `${count} of ${type}`,
      async () => (await eventCount(type)) >= count,
    )
  const command = async (line, signal) => (await slashCommand(web, sessionId, line, signal)).text
  return {
    sessionId,
    until,
    command,
    names: () => Object.keys(project.tree()),
    turn: (prompt, steps) => web.turn(sessionId, prompt, steps),
    /** Returns once the command is under way. */
    async begin(line, signal) {
      const count = await eventCount('command/run')
      const answer = command(line, signal)
      await until('command/run', count + 1)
      return { answer }
    },
  }
}

test('/undo waits for a subagent that outlives its turn, and takes back its late work too', async () => {
  const own = await start()
  const { steps, release } = withSubagent({
    helper: [write('late', 'late\n')],
    lead: [write('early', 'early\n')],
  })
  await own.turn('Delegate', steps)
  const { answer } = await own.begin('/undo')
  assert.match(await own.command('/undo'), /^Nothing was written\. An earlier .* still waiting/)
  assert.match(await own.command('/undo last'), /a turn's number/)
  assert.deepEqual(own.names(), ['early'])
  release()
  assert.equal(await answer, '#3 Took back turn 1.\nDeleted late -1\nDeleted early -1')
  await own.until('turn/end', 2)

  const next = withSubagent({ helper: [write('other', 'other\n')] })
  await own.turn('Delegate again', next.steps)
  const redo = await own.begin('/redo')
  assert.deepEqual(own.names(), [])
  next.release()
  assert.match(await redo.answer, /^#5 Brought back turn 1/)
  assert.deepEqual(own.names(), ['early', 'late', 'other'])
  await own.until('turn/end', 4)
})

test("/undo means the turn in which it was typed, not one that the subagent's answer starts", async () => {
  const own = await start()
  const { steps, release } = withSubagent({
    helper: [write('late', 'late\n')],
    lead: [{ text: 'Started.' }, write('after', 'after\n')],
  })
  await own.turn('Delegate', steps)
  const { answer } = await own.begin('/undo')
  release()
  assert.match(await answer, /Took back turn 1\./)
  await own.until('turn/end', 2)
  assert.deepEqual(own.names(), ['after'])
})

test('/undo waits for a subagent in the foreground, and for the rest of its turn', async () => {
  const own = await start()
  const { steps, release, isHeld } = withSubagent({
    helper: [write('late', 'late\n')],
    lead: [write('last', 'last\n')],
    inBackground: false,
  })
  const turn = own.turn('Delegate', steps)
  await isHeld
  const { answer } = await own.begin('/undo')
  release()
  await turn
  assert.equal(await answer, '#3 Took back turn 1.\nDeleted last -1\nDeleted late -1')
})

test('closing the page, --cancel and a new prompt each end the wait, and nothing is written later', async () => {
  const own = await start()
  const { steps, release } = withSubagent({
    helper: [write('late', 'late\n')],
    lead: [write('early', 'early\n')],
  })
  await own.turn('Delegate', steps)
  const page = new AbortController()
  const closed = await own.begin('/undo', page.signal)
  page.abort()
  await assert.rejects(closed.answer, { name: 'AbortError' })
  await own.until('command/done', 1)

  assert.equal(await own.command('/undo --cancel'), 'Nothing is waiting.')
  const cancelled = await own.begin('/undo')
  assert.equal(await own.command('/undo --cancel'), 'The wait is cancelled.')
  assert.equal(await cancelled.answer, 'Nothing was written. It was cancelled.')

  const { answer } = await own.begin('/undo')
  await own.turn('No, go on', [])
  assert.match(await answer, /^Nothing was written\. A new prompt came/)
  release()
  await own.until('turn/end', 3)
  assert.deepEqual(own.names(), ['early', 'late'])
})

test('the wait has a bound', async (context) => {
  context.mock.timers.enable({ apis: ['Date'] })
  const agent = (id, status, header) => ({ id, status, session: { header, events: [] } })
  const lead = agent('lead', 'idle', {})
  const helper = agent('helper', 'running', { origin: 'subagent', parentSession: 'lead' })
  const ctx = { agents: { list: () => [lead, helper] } }
  const answer = afterSubagents(ctx, lead, undefined, assert.fail)
  context.mock.timers.tick(4 * 60_000 + 1)
  await assert.rejects(answer, /still at work after 4 minutes\. Stop it/)
})
