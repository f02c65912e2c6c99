// A seeded world of agent edits, people's edits, a formatter and real git, in which the true author of every line is known.
// Each source file has a twin in the same repository whose lines carry a serial number and their author, so git moves the truth along with the text.
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { Branch } from '../../src/backstory/share/branch.ts'
import { NOTES_REF } from '../../src/backstory/share/note.ts'
import { planNotes } from '../../src/backstory/share/plan.ts'
import { closeContext, terminalContext } from '../../src/hosts/library/context.ts'
import { openWorkspace } from '../../src/hosts/library/workspace.ts'
import { addNotes } from '../../src/system/git/notes.ts'
import { findRepository } from '../../src/system/git/repository.ts'
import { ObjectReader } from '../../src/system/git/run.ts'
import { seeded } from '../support/random.js'
import { scratchFolder } from '../support/scratch.js'
import { gitIn, initRepository } from './repository.js'

const PERSON = 0
const COMMON_STATEMENTS = ['return null', 'break', 'count += 1', 'cleanUp()']

/** With `isShared`, each commit is shared, and the questions are asked by someone who has only the notes. */
export async function simulate(seed, steps, { isShared = false } = {}) {
  const random = seeded(seed)
  const { base, root, stateDir } = scratchFolder()
  const tally = { lines: 0, found: 0, wrong: [], missed: [], operations: new Map() }
  let serial = 0
  let turn = 0
  const unshared = []

  const rows = (author, texts) => texts.map((text) => ({ id: ++serial, author, text }))
  const statement = () =>
    random.chance(0.25)
      ? random.pick(COMMON_STATEMENTS)
      : random.pick([`const value${++serial} = add(a,${serial})`, `log('step ${++serial}')`])
  const statements = () => Array.from({ length: 1 + random.below(3) }, statement)
  const block = () => [
    `  if (flag${++serial}) {`,
    ...statements().map((text) => `    ${text}`),
    '  }',
  ]
  const body = () => (random.chance(0.4) ? block() : statements().map((text) => `  ${text}`))
  const routine = () => [`function work${++serial}() {`, ...body(), ...body(), '}', '']

  /** A working copy: the main one, or another worktree. */
  async function openCopy(folder, state = stateDir) {
    const copy = {
      git: gitIn(folder),
      workspace: await openWorkspace({ root: folder, stateDir: state }),
      names: () =>
        readdirSync(folder)
          .filter((name) => name.endsWith('.js'))
          .sort(),
      load: (name) =>
        readFileSync(join(folder, `${name}.truth`), 'utf8')
          .split('\n')
          .slice(0, -1)
          .map((row) => {
            const [id, author, text] = row.split('|')
            return { id: Number(id), author: Number(author), text }
          }),
      saveTruth: (name, lines) =>
        writeFileSync(
          join(folder, `${name}.truth`),
          lines.map(({ id, author, text }) => `${id}|${author}|${text}\n`).join(''),
        ),
      save(name, lines) {
        copy.saveTruth(name, lines)
        writeFileSync(join(folder, name), textOf(lines))
      },
      isSound: () =>
        copy
          .names()
          .every(
            (name) =>
              existsSync(join(folder, `${name}.truth`)) &&
              readFileSync(join(folder, name), 'utf8') === textOf(copy.load(name)),
          ),
      async call(tool, callArguments) {
        const result = await copy.workspace.session(`agent in ${folder}`).call(tool, callArguments)
        if (!result.ok) throw new Error(`Seed ${seed}: ${result.text}`)
        return result.value
      },
      commit: (...more) => (
        copy.git('add', '-A'),
        copy.git('commit', '-q', '--allow-empty', '-m', `Work ${++serial}`, ...more),
        isShared && unshared.push(copy.git('rev-parse', 'HEAD'))
      ),
      async restart() {
        await copy.workspace.close()
        copy.workspace = await openWorkspace({ root: folder, stateDir })
      },
    }
    copy.beginTurn = () =>
      copy.workspace
        .session(`agent in ${folder}`)
        .beginTurn({ turn: ++turn, prompt: `Request ${turn}` })
    return copy
  }

  /** Adds a function, adds statements, changes one, or deletes one or a whole function. */
  function chooseSplice(lines) {
    const where = (pattern) =>
      random.pick(lines.flatMap(({ text }, index) => (pattern.test(text) ? [index] : [])))
    const [start, simple] = [where(/^function/), where(/^ +\w.*[^{(,]$/)]
    const kind = random.below(10)
    if (kind < 3 || simple === undefined) return { from: start, to: start, texts: routine() }
    if (kind < 6) return { from: simple + 1, to: simple + 1, texts: body() }
    if (kind < 8)
      return { from: simple, to: simple + 1, texts: [`  const changed${++serial} = true`] }
    const end = lines.findIndex(({ text }, index) => index > start && text.startsWith('function'))
    return kind === 8 || end === -1
      ? { from: simple, to: simple + 1, texts: [] }
      : { from: start, to: end, texts: [] }
  }

  async function agentEdits(copy) {
    const name = random.pick(copy.names())
    const lines = copy.load(name)
    const { from, to, texts } = chooseSplice(lines)
    copy.beginTurn()
    const next = lines.toSpliced(from, to - from, ...rows(turn, texts))
    const { anchors } = await copy.call('read', { file_path: name })
    const range = `${anchors[from]}-${anchors[to - 1]}`
    const text = `${texts.join('\n')}\n`
    if (to > from && texts.length > 0 && random.chance(0.5))
      await copy.call('write', { file_path: name, content: textOf(next) })
    else
      await copy.call('edit', {
        file_path: name,
        edits: [
          to === from
            ? { before: anchors[from], text }
            : texts.length > 0
              ? { replace: range, text }
              : { delete: range },
        ],
      })
    if (random.chance(0.1)) {
      copy.beginTurn()
      await copy.call('undo_last_edit')
    } else copy.saveTruth(name, next)
  }

  function personEdits(copy) {
    const name = random.pick(copy.names())
    const lines = copy.load(name)
    const { from, to, texts } = chooseSplice(lines)
    copy.save(name, lines.toSpliced(from, to - from, ...rows(PERSON, texts)))
  }

  const someoneEdits = (copy) => (random.chance(0.6) ? agentEdits(copy) : personEdits(copy))

  /** Changes spacing, quotes and semicolons, and wraps or joins calls. */
  function format(copy) {
    const name = random.pick(copy.names())
    const [wraps, semicolon, quote, indent] = [
      random.chance(0.5),
      random.pick(['', ';']),
      random.pick(["'", '"']),
      random.pick([2, 4]),
    ]
    const formatted = []
    let depth = 0
    const lines = copy.load(name)
    for (let index = 0; index < lines.length; index++) {
      const line = lines[index]
      let text = line.text.trim()
      if (text.endsWith('('))
        for (const part of lines.slice(index + 1, (index += 3) + 1)) text += part.text.trim()
      text = text
        .replace(/;$/, '')
        .replace(/,\s*/g, ', ')
        .replace(', )', ')')
        .replace(/['"]/g, quote)
      if (text === '}') depth--
      const pad = ' '.repeat(depth * indent)
      const call = wraps && line.id % 3 === 0 && /^(.*add\()(a,) (\d+)\)$/.exec(text)
      const texts = call
        ? [pad + call[1], `${pad}  ${call[2]}`, `${pad}  ${call[3]},`, `${pad})${semicolon}`]
        : [text && pad + text + (/[{}]$/.test(text) ? '' : semicolon)]
      formatted.push(...texts.map((part) => ({ ...line, text: part })))
      if (text.endsWith('{')) depth++
    }
    copy.save(name, formatted)
  }

  async function share() {
    const asker = terminalContext({ root, stateDir, frontEnd: 'cli' })
    const repository = findRepository(root)
    for (const commit of unshared.splice(0)) {
      const objects = new ObjectReader(repository)
      const branch = await Branch.open({ asker, repository, objects, notify() {} }, commit)
      const notes = await planNotes(branch, { by: 'Ada', withPrompts: true })
      objects.close()
      if (notes.length > 0)
        await addNotes(repository, NOTES_REF, new Map(notes.map(({ name, text }) => [name, text])))
    }
    await closeContext(asker)
  }

  async function check(copy, label) {
    if (!isShared) return compareWithTruth(copy, label)
    copy.commit()
    await share()
    const reader = await openCopy(root, join(base, 'reader'))
    await compareWithTruth(reader, label)
    await reader.workspace.close()
  }

  async function compareWithTruth(copy, label) {
    for (const name of copy.names()) {
      const truth = copy.load(name)
      for (let line = 1; line <= truth.length; line += 400) {
        for (const { number, origin } of (
          await copy.call('backstory', { path: name, line, endLine: line + 399 })
        ).lines) {
          const { author, text } = truth[number - 1]
          const place = `seed ${seed}, after ${label}: ${name}:${number} ${JSON.stringify(text)} of turn ${author}`
          if (origin && (origin.turn !== author || origin.prompt !== `Request ${author}`))
            tally.wrong.push(`${place} is credited to ${origin.turn}`)
          if (author === PERSON) continue
          tally.lines++
          if (origin) tally.found++
          else tally.missed.push(place)
        }
      }
    }
  }

  initRepository(root)
  const main = await openCopy(root)
  for (const name of ['one.js', 'two.js'])
    main.save(name, rows(PERSON, Array.from({ length: 6 }, routine).flat()))
  main.commit()
  const { git } = main

  /** Runs git commands that combine work. On a conflict, or if the twins have parted, the tree goes back to `safe`. */
  function combine(safe, ...commands) {
    try {
      for (const words of commands) git(...words)
      if (main.isSound()) return
    } catch {
      if (existsSync(join(root, '.git', 'rebase-merge'))) git('rebase', '--abort')
    }
    git('checkout', '-q', '-f', '-B', 'main', safe)
  }
  /** Work on a new branch, then other work on main, where it ends. */
  async function diverge() {
    const branch = `topic${++serial}`
    main.commit()
    git('switch', '-q', '-c', branch)
    await agentEdits(main)
    await someoneEdits(main)
    main.commit()
    git('switch', '-q', 'main')
    await someoneEdits(main)
    main.commit()
    return { branch, safe: git('rev-parse', 'HEAD') }
  }
  const combining = (commands) => async () => {
    const { branch, safe } = await diverge()
    combine(safe, ...commands(branch))
  }

  const operations = {
    'agent edit': () => agentEdits(main),
    'person edit': () => personEdits(main),
    restart: () => main.restart(),
    commit: () => main.commit(),
    amend: () => main.commit('--amend'),
    format: () => format(main),
    rebase: combining((branch) => [['rebase', '-q', branch]]),
    squash: combining((branch) => [
      ['merge', '-q', '--squash', branch],
      ['commit', '-q', '--allow-empty', '-m', 'Squash'],
    ]),
    'cherry-pick': combining((branch) => [['cherry-pick', branch]]),
    async stash() {
      main.commit()
      await agentEdits(main)
      git('stash', '-q')
      await someoneEdits(main)
      if (random.chance(0.5)) await check(main, 'stash, before the pop')
      main.commit()
      combine(git('rev-parse', 'HEAD'), ['stash', 'pop', '-q'])
    },
    async 'switch and back'() {
      const { branch } = await diverge()
      git('switch', '-q', branch)
      personEdits(main)
      await check(main, 'switch')
      main.commit()
      git('switch', '-q', 'main')
    },
    async 'merge from a worktree'() {
      const branch = `tree${++serial}`
      main.commit()
      git('worktree', 'add', '-q', '-b', branch, join(base, branch))
      const other = await openCopy(join(base, branch))
      for (const copy of [other, main, other]) await agentEdits(copy)
      for (const copy of [other, main]) copy.commit()
      await other.workspace.close()
      combine(git('rev-parse', 'HEAD'), ['merge', '-q', '--no-edit', branch])
      git('worktree', 'remove', '--force', join(base, branch))
    },
    'git mv'() {
      const [name, next] = [random.pick(main.names()), `moved${++serial}.js`]
      for (const suffix of ['', '.truth']) git('mv', name + suffix, next + suffix)
    },
  }
  const choices = [
    ...Object.keys(operations),
    ...Array(6).fill('agent edit'),
    ...Array(4).fill('person edit'),
  ]
  for (let step = 0; step < steps; step++) {
    const name = random.pick(choices)
    await operations[name]()
    tally.operations.set(name, (tally.operations.get(name) ?? 0) + 1)
    // Every question leaves a version behind, which helps the next. So most steps go by unasked.
    if (random.chance(0.1) || step === steps - 1) await check(main, `step ${step} (${name})`)
  }
  await main.workspace.close()
  return { ...tally, kinds: Object.keys(operations) }
}

const textOf = (lines) => lines.map(({ text }) => `${text}\n`).join('')
