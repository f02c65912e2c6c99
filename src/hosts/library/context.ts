/** A local root with its store and settings, for callers that need no tools and should not pay for loading them. */
import type { CallContext } from '../../engine/call.ts'
import { LineworkError } from '../../errors.ts'
import { ServerPool } from '../../lsp/pool.ts'
import type { SettingsInput } from '../../settings.ts'
import { confineReads, confineTo, protect } from '../../system/files/access.ts'
import { LocalFiles } from '../../system/files/local.ts'
import { Store } from '../../system/store/store.ts'
import { loadSettings } from './home.ts'
import { defaultStateDirectory } from './state-folder.ts'
import { identityFor, locateProject, terminalSession } from './project.ts'

export interface WorkspaceOptions {
  /** Relative paths start here, and writes are confined to it. */
  readonly root: string
  /** By default `$LINEWORK_HOME`, else `$DSH_HOME/plugins/dsh-linework`. */
  readonly stateDir?: string | undefined
  /** Each replaces the setting of that name in the state folder's `settings.json`. */
  readonly settings?: SettingsInput | undefined
  /** Confines reads and searches to the root too, as the MCP server does. */
  readonly confineReads?: boolean | undefined
  /** A model is shown only the prompts that were typed to its own front end. */
  readonly frontEnd?: CallContext['frontEnd']
}

/** Claude Code, Codex and Gemini CLI each cut a longer result. */
export const MAX_MCP_RESULT_LENGTH = 30_000

/** The parts of a call that all sessions of a local root share. Call `closeContext` when done. */
export function openContext({
  root,
  stateDir = defaultStateDirectory(),
  settings,
  confineReads: confinesReads,
  frontEnd,
}: WorkspaceOptions): Omit<CallContext, 'session' | 'turn'> {
  if (typeof root !== 'string')
    throw new LineworkError('BAD_ARGUMENTS', '`root` is missing. Pass the folder to work in.')
  const project = locateProject(root, stateDir)
  const access = protect(confineTo(project.root), project.protectedFolders)
  return {
    root: project.root,
    frontEnd,
    maxResultLength: frontEnd === 'mcp' ? MAX_MCP_RESULT_LENGTH : undefined,
    settings: loadSettings(stateDir, settings),
    store: new Store(project.store),
    files: new LocalFiles(),
    servers: new ServerPool(),
    access: confinesReads ? confineReads(access, project.root) : access,
  }
}

/** The context of a call from the terminal or the patch functions, which belongs to no turn. */
export function terminalContext(options: WorkspaceOptions, session?: string): CallContext {
  const site = openContext(options)
  return { ...site, session: identityFor(session ?? terminalSession(site)), turn: () => undefined }
}

export async function closeContext({
  store,
  servers,
}: Pick<CallContext, 'store' | 'servers'>): Promise<void> {
  await Promise.all([store.close(), servers.close()])
}
