// The real Claude Code, Codex and Gemini CLI, set up by `linework setup` and driven by a scripted model. Run `npm run test:clients`.
import assert from 'node:assert/strict'
import { execFile, execFileSync } from 'node:child_process'
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs'
import { networkInterfaces } from 'node:os'
import { dirname, join } from 'node:path'
import { test } from 'node:test'
import { promisify } from 'node:util'
import { LINEWORK } from '../support/cli.js'
import { scratchFolder } from '../support/scratch.js'
import { startModel } from './model.js'

assert.deepEqual(
  Object.keys(networkInterfaces()),
  ['lo'],
  'The clients may run only where there is no network but loopback.',
)

const PACKAGES = join(import.meta.dirname, '..', '..', 'harness', 'clients', 'node_modules')
const PROMPT = 'Raise the limits for the winter sale'
const COMMAND = 'echo "sale = true" >> shop.ini && rm notes.txt && false'

/** `own` names one of Linework's tools. `prepare` writes the settings that keep the client quiet, and gives its command and variables. */
const CLIENTS = {
  claude: {
    edit: (path) => [
      { name: 'Read', input: { file_path: path } },
      {
        name: 'Edit',
        input: { file_path: path, old_string: 'items = 5', new_string: 'items = 50' },
      },
    ],
    shell: { name: 'Bash', input: { command: COMMAND } },
    own: (tool) => ({ name: `mcp__linework__${tool}` }),
    prepare: (url) => ({
      argv: [
        process.execPath,
        join(PACKAGES, '@anthropic-ai/claude-code/cli-wrapper.cjs'),
        '-p',
        PROMPT,
        '--allowedTools',
        'Edit,Bash,mcp__linework',
      ],
      env: {
        ANTHROPIC_BASE_URL: url,
        ANTHROPIC_API_KEY: 'made-up',
        CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
      },
    }),
  },

  codex: {
    edit: () => [
      {
        name: 'apply_patch',
        input:
          '*** Begin Patch\n*** Update File: cart.py\n@@\n-items = 5\n+items = 50\n*** End Patch\n',
      },
    ],
    shell: { name: 'exec_command', input: { cmd: COMMAND } },
    own: (tool) => ({ namespace: 'mcp__linework', name: tool }),
    prepare(url, putAtHome, root) {
      const settings = [
        'model = "gpt-5.5"',
        'model_provider = "scripted"',
        `model_providers.scripted = { name = "scripted", base_url = "${url}/v1", env_key = "SCRIPTED_KEY" }`,
        'check_for_update_on_startup = false',
        'analytics.enabled = false',
        'feedback.enabled = false',
        'features.plugins = false',
        // On a busy machine, the first request would be sent before the server has started.
        'mcp_optional_startup_grace_ms = 30000',
        `projects.${JSON.stringify(root)}.trust_level = "trusted"`,
      ]
      putAtHome('.codex/config.toml', `${settings.join('\n')}\n`)
      // Nobody is there to trust the hooks, or to approve a call.
      const consent = [
        '--dangerously-bypass-hook-trust',
        '-c',
        'mcp_servers.linework.default_tools_approval_mode="approve"',
      ]
      return {
        argv: [join(PACKAGES, '.bin/codex'), 'exec', ...consent, '-s', 'workspace-write', PROMPT],
        env: { SCRIPTED_KEY: 'made-up' },
      }
    },
  },

  gemini: {
    edit: () => [
      {
        name: 'replace',
        input: {
          file_path: 'cart.py',
          old_string: 'items = 5',
          new_string: 'items = 50',
          instruction: 'Raise it.',
        },
      },
    ],
    shell: { name: 'run_shell_command', input: { command: COMMAND } },
    own: (tool) => ({ name: `mcp_linework_${tool}` }),
    prepare(url, putAtHome) {
      const settings = {
        security: { auth: { selectedType: 'gemini-api-key' } },
        privacy: { usageStatisticsEnabled: false },
        telemetry: { enabled: false },
        general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
      }
      putAtHome('.gemini/settings.json', JSON.stringify(settings))
      return {
        argv: [join(PACKAGES, '.bin/gemini'), '--yolo', '-m', 'gemini-2.5-pro', '-p', PROMPT],
        env: {
          GOOGLE_GEMINI_BASE_URL: url,
          GEMINI_API_KEY: 'made-up',
          GEMINI_CLI_TRUST_WORKSPACE: 'true',
        },
      }
    },
  },
}

for (const [name, client] of Object.entries(CLIENTS)) {
  for (const scope of [[], ['--user']]) {
    test(`${['setup', name, ...scope].join(' ')}: its edit, its command and its MCP call are explained and undone`, async (t) => {
      const folder = scratchFolder({
        'cart.py': 'items = 5\nweight = 20\n',
        'shop.ini': 'open = true\r\n',
        'notes.txt': 'not committed\n',
      })
      const [home, bin] = ['home', 'bin'].map((own) => join(folder.base, own))
      for (const path of [home, bin]) mkdirSync(path)
      symlinkSync(LINEWORK, join(bin, 'linework'))
      const env = {
        HOME: home,
        LINEWORK_HOME: folder.stateDir,
        PATH: [bin, dirname(process.execPath), '/usr/bin', '/bin'].join(':'),
      }
      const run = (program, ...words) =>
        execFileSync(program, words, { cwd: folder.root, env, encoding: 'utf8' })
      const putAtHome = (path, text) => {
        mkdirSync(dirname(join(home, path)), { recursive: true })
        writeFileSync(join(home, path), text)
      }
      const model = await startModel([
        ...client.edit(folder.path('cart.py')),
        client.shell,
        { ...client.own('read'), input: { file_path: 'cart.py' } },
        {
          ...client.own('edit'),
          input: {
            file_path: 'cart.py',
            old_string: 'weight = 20',
            new_string: 'weight = 99',
            why: 'Sledges are heavy',
          },
        },
        { ...client.own('backstory'), input: { path: 'shop.ini', line: 2 } },
      ])
      t.after(model.close)
      run('git', 'init', '-q')
      const { argv, env: more } = client.prepare(model.url, putAtHome, folder.root)
      run('linework', 'setup', name, ...scope)
      const texts = () => ['cart.py', 'shop.ini', 'notes.txt'].map((file) => folder.tree()[file])
      const before = texts()

      const running = promisify(execFile)(argv[0], argv.slice(1), {
        cwd: folder.root,
        env: { ...env, ...more },
        timeout: 120_000,
      })
      running.child.stdin.end()
      const { stderr } = await running
      assert.equal(folder.text('cart.py'), 'items = 50\nweight = 99\n', stderr)

      const sent = model.requests.map((request) => JSON.stringify(request))
      assert.match(sent[0], /undo_last_edit/, 'the tools are not hidden behind a search')
      assert.ok(
        sent.at(-1).split(PROMPT).length > sent.at(-2).split(PROMPT).length,
        "the model's backstory has its own prompt",
      )

      const { entries } = JSON.parse(run('linework', 'log', '--json'))
      const { session } = entries[0]
      assert.match(session, new RegExp(`^${name}:`))
      assert.deepEqual(
        entries.map((entry) => [
          entry.session,
          entry.turn,
          entry.prompt,
          entry.files.map((file) => file.path),
        ]),
        [['cart.py'], ['notes.txt', 'shop.ini'], ['cart.py']].map((paths) => [
          session,
          1,
          PROMPT,
          paths,
        ]),
      )
      assert.equal(entries[0].why, 'Sledges are heavy')
      for (const line of ['cart.py:1', 'cart.py:2', 'shop.ini:2'])
        assert.ok(run('linework', 'backstory', line).includes(PROMPT), line)

      run('linework', 'undo', '--session', session, '--turn', '1', '--yes')
      assert.deepEqual(texts(), before)
    })
  }
}
