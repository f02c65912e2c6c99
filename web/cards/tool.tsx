import * as host from '@deepseek-ai/dsh-client-ui-primitives'
import type { Section, ToolBlock, ToolProps } from '../host.ts'
import type { IconName } from '../icons.tsx'
import { useWords, type Words } from '../words.ts'
import { contentOf } from './content.tsx'
import { Frame, type State } from './frame.tsx'
import { OpenFile } from './parts.tsx'

type Title = keyof Words['titles']

export const TOOLS: Readonly<Record<string, readonly [Title, IconName]>> = {
  read: ['read', 'file'],
  grep: ['grep', 'search'],
  write: ['write', 'edit'],
  edit: ['edit', 'edit'],
  undo_last_edit: ['undo', 'undo'],
  changes: ['changes', 'list'],
  apply_patch: ['patch', 'edit'],
  patch_apply: ['patch', 'edit'],
  patch_dry_run: ['dryRun', 'edit'],
  patch_reverse: ['reverse', 'undo'],
  patch_stat: ['stat', 'list'],
  ast_grep: ['syntaxSearch', 'search'],
  ast_edit: ['syntaxEdit', 'edit'],
  lsp: ['lsp', 'code'],
  backstory: ['backstory', 'clock'],
  backstory_remember: ['remember', 'list'],
}

/** The codes of a call that the user has stopped: before it began, while it ran, or by ending dsh. */
const STOPPED = new Set(['ABORTED_BEFORE_DISPATCH', 'ABORTED', 'CANCELLED', 'interrupted'])

export function ToolCard({ toolName, block, cwd, openFile, inspect }: ToolProps) {
  const words = useWords()
  const given = argumentsOf(block.call?.argsRaw ?? block.argsRaw)
  const [usualTitle, icon] = TOOLS[toolName]!
  const { subject, outcome, body } = contentOf(block.meta, words)
  const text = (block.content ?? []).map((part) => part.text ?? '').join('\n')
  const asked = [given.operation, given.pattern, given.symbol, given.file_path ?? given.path]
    .filter((part) => typeof part === 'string')
    .map((part) => (cwd && part.startsWith(`${cwd}/`) ? part.slice(cwd.length + 1) : part))
  const state = stateOf(block)
  const described = asked.join(' · ') || (state === 'ok' && !outcome ? text.split('\n', 1)[0] : '')
  return (
    <OpenFile.Provider value={openFile}>
      <Frame
        name={toolName}
        icon={icon}
        title={words.titles[specialTitleOf(given) ?? usualTitle]}
        state={state}
        subject={subject ?? described}
        outcome={outcome}
        text={text}
        inspect={inspect}
      >
        {body ?? builtInBody(block.resultView)}
      </Frame>
    </OpenFile.Provider>
  )
}

function specialTitleOf({ redo, operation }: Section): Title | undefined {
  if (redo === true) return 'redo'
  return operation === 'rename' || operation === 'format' ? operation : undefined
}

function stateOf({ kind, error, isError }: ToolBlock): State {
  if (kind !== 'tool-result') return 'running'
  if (error && STOPPED.has(error.code)) return 'stopped'
  return isError ? 'error' : 'ok'
}

/** Arguments are whatever the model wrote, and only a part of that while they stream in. */
function argumentsOf(raw = ''): Section {
  try {
    return Object(JSON.parse(raw)) as Section
  } catch {
    return {}
  }
}

/** Our card also gets the calls of the built-in of the same name: in older sessions, and when a tool group is switched off. */
function builtInBody(view: Section | null | undefined) {
  const { ReadBlock, DiffBlock, SearchBlock } = host
  if (view?.card === 'read' && ReadBlock)
    return (
      <ReadBlock
        label={String(view.path)}
        lines={view.lines}
        totalLines={view.totalLines}
        lang={view.lang}
      />
    )
  if (view?.card === 'diff' && DiffBlock) return <DiffBlock diffs={view.diffs} />
  if (view?.card === 'search' && view.shape === 'matches' && SearchBlock)
    return (
      <SearchBlock
        kind="matches"
        files={view.files}
        total={view.total}
        truncated={view.truncated}
      />
    )
  return undefined
}
