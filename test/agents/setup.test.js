import assert from 'node:assert/strict'
import { chmodSync, lstatSync, readdirSync, statSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { parse } from 'jsonc-parser'
import { agentNamed } from '../../src/hosts/hooks/agents.ts'
import { partsOf } from '../../src/hosts/hooks/parts.ts'
import { linework } from '../support/cli.js'
import { scratchFolder } from '../support/scratch.js'

const MOVED = { CLAUDE_CONFIG_DIR: '', CODEX_HOME: '', GEMINI_CLI_HOME: '' }

function project(files) {
  const folder = scratchFolder({ ...files, '../home/.keep': '' })
  const home = join(folder.base, 'home')
  const run = (...words) =>
    linework(folder, words, { env: { HOME: home, USERPROFILE: home, ...MOVED } })
  return { ...folder, home, run }
}

const FILES = {
  claude: ['.claude/settings.json', '.mcp.json'],
  codex: ['.codex/hooks.json', '.codex/config.toml'],
  gemini: ['.gemini/settings.json'],
}

for (const [agent, files] of Object.entries(FILES)) {
  test(`setup ${agent} says what it changed, can run twice, approves nothing, and leaves no trace`, async () => {
    const own = project({})
    const { stdout } = await own.run('setup', agent)
    for (const name of files) assert.ok(stdout.includes(own.path(name)), stdout)
    const texts = files.map(own.text).join()
    assert.ok(texts.includes(`linework hook ${agent}`) && texts.includes('"mcp"'))
    assert.doesNotMatch(texts, /approv|allow|trust|permission/i)
    const once = own.tree()
    assert.match((await own.run('setup', agent)).stdout, /^Nothing was changed/)
    assert.deepEqual(own.tree(), once)
    assert.match((await own.run('setup', agent, '--remove')).stdout, /^Removed/)
    assert.deepEqual([own.tree(), readdirSync(own.home)], [{}, ['.keep']])

    await own.run('setup', agent, '--user')
    assert.deepEqual(own.tree(), {})
    assert.match(own.text(`../home/${files[0]}`), /linework hook/)
    await own.run('setup', agent, '--user', '--remove')
    assert.deepEqual(readdirSync(own.home), ['.keep'])
  })
}

const THEIRS = '{ "hooks": [{ "type": "command", "command": "lint && linework hook gemini" }] }'
const JSON_LAYOUTS = [
  '{\n  "a": 1\n}\n',
  '{"a":[1,2],"mcpServers":{"other":{"command":"x"}}}',
  '// top\n{\n\t"a": 1 // why a\n\t/* end */\n}',
  '{\n    "a": 1, // a trailing comma\n}\n',
  `{\n  "hooks": {\n    "AfterTool": [\n      ${THEIRS} // mine\n    ],\n    "BeforeTool": [${THEIRS}]\n  },\n  "z": "é"\n}\n`,
  '{\n  // nothing yet\n}\n',
  '{ /* nothing */ }',
  '{"url": "https://example.com"}',
]
const TOML_LAYOUTS = [
  '# mine\nmodel = "x" # why\n',
  'a = 1',
  'a = 1\r\nb = 2\n',
  '[mcp_servers.other]\ncommand = "x"\n\n# end\n\n',
  'a = """\n[mcp_servers.linework]\n"""\n',
]

test('comments, layout and line endings stay, and removing gives the old text back', () => {
  const cases = [
    ...JSON_LAYOUTS.map((text) => [partsOf(agentNamed('gemini'), '.'), text]),
    ...TOML_LAYOUTS.map((text) => [partsOf(agentNamed('codex'), '.').slice(1), text]),
  ]
  for (const [parts, plain] of cases) {
    for (const text of new Set([plain, plain.replace(/\r?\n/g, '\r\n')])) {
      const added = parts.reduce((now, part) => part.add(now), text)
      assert.ok(
        added.length > text.length && parts.every((part) => part.add(added) === added),
        text,
      )
      if (text !== plain) assert.doesNotMatch(added, /[^\r]\n/)
      assert.equal(
        parts.reduce((now, part) => part.remove(now), added),
        text,
      )
    }
  }
})

test("removing keeps a hook that the user has put beside ours, and the server's own tables go with it", () => {
  const [hooks, server] = partsOf(agentNamed('codex'), '.')
  const ours = '{ "command": "linework hook codex", "type": "command" }'
  const left = hooks.remove(
    `{ "hooks": { "Stop": [{ "hooks": [ // first\n ${ours}, { "command": "bell" }, ${ours}] }] } }`,
  )
  assert.deepEqual(parse(left), { hooks: { Stop: [{ hooks: [{ command: 'bell' }] }] } })
  const more = `${server.add('a = 1\n')}\n[mcp_servers.linework.tools.edit]\nx = 1\n\n# theirs\n[b]\n`
  assert.equal(server.remove(more), 'a = 1\n\n# theirs\n[b]\n')
})

test('removing leaves the entries that the user wrote or changed, and names them', async () => {
  const hook = '{ "type": "command", "command": "A=1 /opt/bin/linework hook gemini" }'
  for (const [agent, name, text] of [
    [
      'claude',
      '.mcp.json',
      '{ "mcpServers": { "linework": { "command": "linework", "args": ["mcp", "--root", "src"] } } }',
    ],
    ['codex', '.codex/config.toml', '[mcp_servers.linework]\ncommand = "npx"\n'],
    ['gemini', '.gemini/settings.json', `{ "hooks": { "AfterTool": [{ "hooks": [${hook}] }] } }`],
  ]) {
    const own = project({ [name]: text })
    const before = own.tree()
    await own.run('setup', agent)
    for (let round = 0; round < 2; round++) {
      const { stdout } = await own.run('setup', agent, '--remove')
      assert.deepEqual(own.tree(), before)
      assert.ok(stdout.includes(`in ${own.path(name)}, which setup did not write`), stdout)
      assert.doesNotMatch(stdout, /not set up/)
    }
  }
})

test('a link stays a link, and a mode and a BOM stay', async () => {
  const text = '\uFEFF{\r\n  "a": 1\r\n}\r\n'
  const own = project({ 'dotfiles/mcp.json': text })
  chmodSync(own.path('dotfiles/mcp.json'), 0o600)
  symlinkSync('dotfiles/mcp.json', own.path('.mcp.json'))
  await own.run('setup', 'claude')
  assert.match(own.text('.mcp.json'), /^\uFEFF\{[^]*linework/)
  assert.ok(lstatSync(own.path('.mcp.json')).isSymbolicLink())
  assert.equal(statSync(own.path('.mcp.json')).mode & 0o777, 0o600)
  await own.run('setup', 'claude', '--remove')
  assert.equal(own.text('.mcp.json'), text)
})

test('settings that cannot be understood are named, and no file is written', async () => {
  const broken = [
    ['claude', '.mcp.json', '{\n"a": }', /Line 2 is not valid JSON/],
    ['claude', '.mcp.json', Buffer.from('\uFEFF{}', 'utf16le'), /not UTF-8/],
    ['gemini', '.gemini/settings.json', '{"hooks": []}', /"hooks" is not an object/],
    ['codex', '.codex/config.toml', 'a = ', /Line 1 is not valid TOML/],
    ['codex', '.codex/config.toml', 'mcp_servers = { other = {} }', /by hand/],
  ]
  for (const [agent, name, content, cause] of broken) {
    const own = project({ [name]: content })
    const before = own.tree()
    const { status, stderr } = await own.run('setup', agent)
    assert.deepEqual([status, stderr.includes(own.path(name)), own.tree()], [1, true, before])
    assert.match(stderr, cause)
  }
})

test('doctor names the agents that are set up, and a part that is missing', async () => {
  const own = project({})
  await own.run('setup', 'codex', '--user')
  await own.run('setup', 'claude')
  own.put('.mcp.json', '{}')
  assert.match(
    (await own.run('doctor')).stdout,
    /^warn +agents +Set up: codex\. Claude Code lacks the MCP server\./m,
  )
})
