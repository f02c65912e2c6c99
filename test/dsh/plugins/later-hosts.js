// Makes the pinned dsh answer Linework as the source of a later version says that it does. It imitates interfaces, so it proves our side only.
// `drifts` names the changes to apply.
import { readFileSync, writeFileSync } from 'node:fs'
import { resolve } from 'node:path'

export const name = 'later-hosts'
export const inject = ['tools', 'agents', 'systemPrompt', 'jobs']

/** The host's own code must go on meeting the old interfaces. */
function isLinework() {
  const frames = new Error().stack.split('\n').slice(1)
  const caller = frames.find(
    (frame) => /:\d+:\d+/.test(frame) && !/later-hosts\.js|\/cordis\//.test(frame),
  )
  return caller.includes('/dsh-linework/')
}

function ownerOf(object, key) {
  return Object.hasOwn(object, key) ? object : ownerOf(Object.getPrototypeOf(object), key)
}

/** `answer` gets the old method, then the arguments. */
function replace(service, method, answer) {
  const owner = ownerOf(service, method)
  const original = owner[method]
  owner[method] = function (...given) {
    return answer(original.bind(this), ...given)
  }
}

/** Gives Linework another value for a property. */
function disguise(object, key, valueFor) {
  const { get, value } = Object.getOwnPropertyDescriptor(ownerOf(object, key), key)
  Object.defineProperty(object, key, {
    configurable: true,
    get() {
      const real = get ? get.call(this) : value
      return isLinework() ? valueFor(real) : real
    },
  })
}

const eachSession = (ctx, change) =>
  ctx.on('agent/created', ({ agent }) => void change(agent.session, agent), { prepend: true })

const DRIFTS = {
  /** 0.1.2 and after: `events` is gone, and `snapshotEvents` is on its way out. */
  eventAt: (ctx) =>
    eachSession(ctx, (session) => {
      const events = Object.getOwnPropertyDescriptor(ownerOf(session, 'events'), 'events').get.bind(
        session,
      )
      session.eventAt = (seq) => events()[seq]
      disguise(session, 'events', () => undefined)
    }),

  /** 0.1.7: `jobs.list` takes a session id. */
  jobsById: (ctx) =>
    replace(ctx.jobs, 'list', (list, caller) => {
      if (!isLinework()) return list(caller)
      return list(typeof caller === 'string' ? { id: caller } : undefined)
    }),

  /** 0.2.1: an ordinary fork names no parent. */
  orphanForks: (ctx) =>
    replace(ctx.agents, 'create', (create, options) => {
      const { parentSession: _, ...meta } = options.meta ?? {}
      return create(meta.origin === 'subagent' ? options : { ...options, meta })
    }),

  /** 0.2.2: the host's own patch tool, and the advice to prefer it. This one changes one line. */
  applyPatch(ctx) {
    const text = ({ scope }) => (ctx.tools.get('apply_patch', scope) ? 'Prefer apply_patch.' : '')
    ctx.systemPrompt.section({ name: 'tool:apply_patch', order: 103, text })
    ctx.tools.register({
      name: 'apply_patch',
      description: "The host's patch tool.",
      parameters: { type: 'object', properties: { input: { type: 'string' } } },
      output: { schema: { type: 'string' }, render: (_, said) => [{ type: 'text', text: said }] },
      async execute({ input }, { agent }) {
        const [, file, from, to] = /Update File: (.*)\n@@\n-(.*)\n\+(.*)/.exec(input)
        const path = resolve(agent.session.header.cwd, file)
        writeFileSync(path, readFileSync(path, 'utf8').replace(from, to))
        return `M ${file}`
      },
    })
  },

  /** 0.2.2: a subagent's task is an `agent-message` with a heading. */
  agentMessage: (ctx) =>
    eachSession(ctx, (session) => {
      if (session.header.origin !== 'subagent') return
      const source = {
        kind: 'agent-message',
        form: 'relay',
        senderSessionId: session.header.parentSession,
      }
      const heading = { type: 'text', text: 'Agent lead sent a message: ' }
      const relay = (event) =>
        event.type === 'user/message' && event.data.source.kind === 'user'
          ? { ...event, data: { ...event.data, source, content: [heading, ...event.data.content] } }
          : event
      session.snapshotEvents = () => session.events.map(relay)
    }),

  /** After 0.2.3-alpha.2: in code mode `tools.get` knows only `run_code`. */
  blindLookup: (ctx) =>
    replace(ctx.tools, 'get', (get, tool, scope) =>
      isLinework() && tool !== 'run_code' ? undefined : get(tool, scope),
    ),

  /** The same version: `tools.get` throws while no root is mounted. */
  throwingLookup: (ctx) =>
    replace(ctx.tools, 'get', (get, ...given) => {
      if (isLinework()) throw new Error('No tool registry is mounted.')
      return get(...given)
    }),

  /** The same version: the private `registered` knows all the tools. */
  registered(ctx) {
    ownerOf(ctx.tools, 'get').registered = function (tool, scope) {
      return this.view(scope).visible.get(tool)
    }
  },

  // No version has these two. They stand for changes that we do not know of.
  noLog: (ctx) => eachSession(ctx, (session) => disguise(session, 'events', () => undefined)),
  noRestrict: (ctx) => disguise(ownerOf(ctx.tools, 'restrict'), 'restrict', () => undefined),
}

export function apply(ctx, { drifts }) {
  for (const drift of drifts) DRIFTS[drift](ctx)
  // Linework can be made to wait for this, so that it meets the changed host from its start.
  ctx.provide('laterHost', {})
}
