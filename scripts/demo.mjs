// Installs the packed plugin into a throwaway dsh home, and runs the real dsh on a sample project with a scripted model.
import assert from 'node:assert/strict'
import { runHeadless } from '../harness/driver/headless.js'
import { homeWithPlugin } from '../harness/driver/home.js'
import { initRepository } from '../test/backstory/repository.js'
import { anchorOf } from '../test/support/rows.js'
import { scratchFolder } from '../test/support/scratch.js'

const FILE = 'src/greet.ts'
const project = scratchFolder({
  [FILE]: `const GREETINGS = {
  en: 'Hello',
  fr: 'Bonjour',
}

export function greet(name: string, language: keyof typeof GREETINGS) {
  return GREETINGS[language] + ', ' + name
}
`,
})
initRepository(project.root).commit(
  'Greet in English and French (#12)\n\nThe shop opens in Paris next month.',
)
const OLD_RETURN = "  return GREETINGS[language] + ', ' + name"
const THEIR_RETURN = "  return GREETINGS[language] + ', ' + name.trim()"

const steps = []
/** Prints the last result, then the story and the call that `choose` makes of the results so far. */
function step(story, choose) {
  steps.push((results) => {
    if (results.length > 0) console.log(results.at(-1).text.replace(/^/gm, '    '))
    console.log(`\n# ${story}`)
    const next = choose(results)
    if (next.tool) console.log(`> ${next.tool} ${JSON.stringify(next.args)}`)
    return next
  })
}
const edit = (...edits) => ({ tool: 'edit', args: { file_path: FILE, edits } })

step('Read: every row carries an anchor.', () => ({ tool: 'read', args: { file_path: FILE } }))
step('Edit by anchor, retyping nothing.', ([read]) =>
  edit({ after: anchorOf(read, "  fr: 'Bonjour',"), text: "  de: 'Hallo'," }),
)
step(
  'Someone else changes the return line. An edit of the old line is refused, and the new rows are served.',
  ([read]) => {
    project.put(FILE, project.text(FILE).replace(OLD_RETURN, THEIR_RETURN))
    return edit({
      replace: anchorOf(read, OLD_RETURN),
      text: '  return `${GREETINGS[language]}, ${name}!`',
    })
  },
)
step('The retry uses an anchor from the refusal, with no read.', (results) =>
  edit({
    replace: anchorOf(results.at(-1), THEIR_RETURN),
    text: '  return `${GREETINGS[language]}, ${name.trim()}!`',
  }),
)
step('Undo takes back that call, and leaves the other changes.', () => ({
  tool: 'undo_last_edit',
  args: {},
}))
step('The agent wipes the tree, and with it the uncommitted line that someone else wrote.', () => ({
  tool: 'bash',
  args: { command: 'git reset --hard', description: 'Start from a clean tree' },
}))
step('One undo brings all the uncommitted work back.', (results) => {
  assert.ok(!project.text(FILE).includes(THEIR_RETURN))
  return {
    tool: 'undo_last_edit',
    args: { id: Number(/`id: (\d+)`/.exec(results.at(-1).text)[1]) },
  }
})
step('Backstory: ask the lines why they are there.', () => ({
  tool: 'backstory',
  args: { path: FILE },
}))
step(
  "The German line is this turn's, and the changed return line is from no one that Linework knows.",
  () => ({ text: 'Added the German greeting.' }),
)

console.log('Installing the packed plugin into a throwaway dsh home ...')
const { results: seen } = await runHeadless({
  home: await homeWithPlugin(),
  workspace: project.root,
  prompt: 'Add a German greeting',
  steps,
})
assert.ok(project.text(FILE).includes("de: 'Hallo'") && project.text(FILE).includes(THEIR_RETURN))
assert.match(seen.at(-1).text, /@ 4 uncommitted, origin A\n[^]*prompt: Add a German greeting/)
