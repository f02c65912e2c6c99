// The sessions of the simulation, each behind one front end. They know only what results have shown them.
import { spawnSync } from 'node:child_process'
import { environmentFor, LINEWORK } from '../support/cli.js'
import { connectMcp } from '../support/mcp.js'
import { keyOf } from './world.js'

/** Runs the built `linework` in the project, wherever that has moved. */
export const lineworkIn = (world, words, input) =>
  spawnSync(process.execPath, [LINEWORK, ...words], {
    cwd: world.root,
    env: environmentFor(world.folder, { CLAUDE_PROJECT_DIR: '' }),
    input,
    encoding: 'utf8',
  })

export class Actor {
  /** Every anchor that it was ever shown, with its line's key and its file. */
  anchors = new Map()
  /** The keys of the lines that it has been shown, or has written. */
  seen = new Set()
  /** Each file's lines as it last read them. */
  memory = new Map()
  /** Its changes that are in effect, oldest first. */
  changes = []
  /** The lines that it has ever moved or indented. */
  moved = new Set()
  turn = 1

  /** `send(tool, args)` gives `{ ok, code, text }`. `isSession(id)` says whether a session id is its own. */
  constructor(world, name, send, { isSession = (id) => id === name, session } = {}) {
    Object.assign(this, { world, name, send, isSession, session })
  }

  get author() {
    return { actor: this, turn: this.session ? this.turn : undefined }
  }

  async call(tool, args) {
    this.session?.().beginTurn({ turn: this.turn, prompt: `Request ${this.turn}` })
    const result = await this.world.attempt(`${this.name} ${tool} ${JSON.stringify(args)}`, () =>
      this.send(tool, args),
    )
    let path
    for (const row of result.text.split('\n')) {
      path = /^(.+\.js):\d/.exec(row)?.[1] ?? path
      const [, anchor, text] = /^([A-Za-z\d]{2,6})\|(.*)/.exec(row) ?? []
      if (!anchor) continue
      const key = keyOf(text)
      if ((this.anchors.get(anchor)?.key ?? key) !== key)
        throw new Error(`anchor ${anchor} was given to another line`)
      this.anchors.set(anchor, { key, path })
      this.seen.add(key)
    }
    return result
  }

  /** Remembers a change that it has made. */
  record(result, moved = [], known = []) {
    const change = {
      ...this.world.adopt(this.author, known),
      moved,
      before: result.before,
      after: this.world.bytes(),
      step: this.world.log.length,
    }
    for (const line of moved) this.moved.add(line)
    for (const { key } of change.added) this.seen.add(key)
    if (JSON.stringify(change.before) !== JSON.stringify(change.after)) this.changes.push(change)
    return change
  }
}

export function libraryActor(world, name) {
  const session = () => world.workspace.session(name)
  return new Actor(world, name, (tool, args) => session().call(tool, args), { session })
}

export function terminalActor(world) {
  return new Actor(world, 'terminal', (tool, args) => {
    const words = ['call', tool, JSON.stringify(args), '--session', 'terminal', '--json']
    return JSON.parse(lineworkIn(world, words).stdout)
  })
}

/** A window of an MCP client. All windows have one client name. */
export async function windowActor(world, name) {
  const { call, close } = await connectMcp(world.folder)
  return Object.assign(new Actor(world, name, call, { isSession: (id) => id.startsWith('mcp:') }), {
    close,
  })
}
