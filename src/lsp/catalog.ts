/** The servers that Linework knows, and those that the settings add. Nothing here comes from a repository. */
import { createRequire } from 'node:module'
import { extname } from 'node:path'
import type { Settings } from '../settings.ts'

export interface ServerKind {
  readonly name: string
  /** Command lines, of which the first whose program is installed is used. */
  readonly commands: readonly (readonly string[])[]
  /** Without the dot. */
  readonly extensions: readonly string[]
  /** The extensions of files that hold its language, but that it does not read. */
  readonly embeddedIn?: readonly string[]
  /** Files that mark a project's root, and configure it. */
  readonly markers: readonly string[]
  readonly install?: string
  /** The `initializationOptions`, given the program's real path. */
  readonly options?: (program: string) => object
  /** The log line that ends the start of a server which reports no progress for it. */
  readonly readyLog?: RegExp
  /** It says when it is idle, through rust-analyzer's `experimental/serverStatus`. */
  readonly reportsStatus?: boolean
  /** It leaves some errors to the compiler, as rust-analyzer does. */
  readonly runsCompiler?: boolean
  /** It has to be told of Python's virtual environments. */
  readonly needsPython?: boolean
}

const KNOWN: readonly ServerKind[] = [
  {
    name: 'typescript',
    commands: [['typescript-language-server', '--stdio']],
    extensions: ['ts', 'tsx', 'mts', 'cts', 'js', 'jsx', 'mjs', 'cjs'],
    embeddedIn: ['vue', 'svelte', 'astro'],
    markers: ['tsconfig.json', 'jsconfig.json', 'package.json'],
    install: 'npm install -g typescript-language-server typescript@6',
    // While a project loads, the syntax server would answer from one file alone. Typing acquisition would run npm.
    options: (program) => ({
      disableAutomaticTypingAcquisition: true,
      tsserver: { useSyntaxServer: 'never', path: typeScriptBeside(program) },
    }),
  },
  {
    name: 'python',
    commands: [
      ['pyright-langserver', '--stdio'],
      ['basedpyright-langserver', '--stdio'],
    ],
    extensions: ['py', 'pyi'],
    embeddedIn: ['ipynb'],
    markers: ['pyrightconfig.json', 'pyproject.toml', 'setup.py', 'setup.cfg'],
    install: 'npm install -g pyright',
    needsPython: true,
    readyLog: /^(?:Found \d+ source file|No source files found)/,
  },
  {
    name: 'go',
    commands: [['gopls']],
    extensions: ['go'],
    markers: ['go.work', 'go.mod'],
    install: 'go install golang.org/x/tools/gopls@latest',
    // By default it waits a second for more typing.
    options: () => ({ diagnosticsDelay: '0s' }),
  },
  {
    name: 'rust',
    commands: [['rust-analyzer']],
    extensions: ['rs'],
    markers: ['Cargo.toml'],
    install: 'rustup component add rust-analyzer',
    reportsStatus: true,
    runsCompiler: true,
  },
  {
    name: 'c',
    commands: [['clangd', '--limit-references=0', '--log=error']],
    extensions: ['c', 'h', 'cc', 'cpp', 'cxx', 'hh', 'hpp', 'hxx'],
    markers: ['compile_commands.json', 'compile_flags.txt', 'CMakeLists.txt', '.clangd'],
    install: "clangd, from the system's package manager",
  },
]

/** The protocol's identifiers, where they are not the extension itself. */
const LANGUAGE_IDS: Readonly<Record<string, readonly string[]>> = {
  typescript: ['ts', 'mts', 'cts'],
  typescriptreact: ['tsx'],
  javascript: ['js', 'mjs', 'cjs'],
  javascriptreact: ['jsx'],
  python: ['py', 'pyi'],
  rust: ['rs'],
  cpp: ['h', 'cc', 'cxx', 'hh', 'hpp', 'hxx'],
  csharp: ['cs'],
  ruby: ['rb'],
  shellscript: ['sh'],
}

/** Those of the settings come first. An entry under a known name changes that server, and an empty command switches it off. */
export function serverKinds({ lsp: { servers } }: Settings): ServerKind[] {
  const configured = Object.entries(servers).map(
    ([name, { command, extensions, markers, options }]): ServerKind => {
      const known = KNOWN.find((kind) => kind.name === name)
      // What is known of one program's ways does not hold for another.
      const isUsual =
        !command ||
        known?.commands.some(([program]) => command.some((word) => word.includes(program!)))
      return {
        ...(isUsual && known),
        name,
        commands: command ? [command] : (known?.commands ?? []),
        extensions:
          extensions?.map((extension) => extension.replace(/^\./, '').toLowerCase()) ??
          known?.extensions ??
          [],
        markers: markers ?? known?.markers ?? [],
        ...(options && {
          options: (program) => ({ ...(isUsual && known?.options?.(program)), ...options }),
        }),
      }
    },
  )
  return [...configured, ...KNOWN.filter(({ name }) => !Object.hasOwn(servers, name))].filter(
    ({ commands }) => commands[0]?.length,
  )
}

export function handles(kind: ServerKind, path: string): boolean {
  return kind.extensions.includes(extensionOf(path))
}

export function languageIdOf(path: string): string {
  const extension = extensionOf(path)
  return Object.keys(LANGUAGE_IDS).find((id) => LANGUAGE_IDS[id]!.includes(extension)) ?? extension
}

function extensionOf(path: string): string {
  return extname(path).slice(1).toLowerCase()
}

/** Left to itself, the server would prefer to run the project's own copy. */
function typeScriptBeside(program: string): string | undefined {
  try {
    return createRequire(program).resolve('typescript/lib/tsserver.js')
  } catch {
    return undefined
  }
}
