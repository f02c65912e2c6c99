import * as host from '@deepseek-ai/dsh-client-ui-primitives'
import type { Section, ToolProps } from '../host.ts'
import { useWords, type Words } from '../words.ts'
import { contentOf } from './content.tsx'
import { Frame, type State } from './frame.tsx'
import { OpenFile } from './parts.tsx'

type Look = readonly [title: keyof Words['titles'], icon: host.Icon]

export const TOOLS: Readonly<Record<string, Look>> = {
  read: ['read', host.IconBrowseOutline16],
  grep: ['grep', host.IconSearchOutline16],
  write: ['write', host.IconEditOutline16],
  edit: ['edit', host.IconEditOutline16],
  undo_last_edit: ['undo', host.IconRefreshOutline16],
  patch_apply: ['patch', host.IconEditOutline16],
  patch_dry_run: ['dryRun', host.IconEditOutline16],
  patch_reverse: ['reverse', host.IconRefreshOutline16],
  patch_stat: ['stat', host.IconListPenOutline16],
  ast_grep: ['syntaxSearch', host.IconSearchOutline16],
  ast_edit: ['syntaxEdit', host.IconEditOutline16],
  lsp: ['lsp', host.IconCodeOutline16],
  backstory: ['backstory', host.IconBranchOutline16],
  backstory_remember: ['remember', host.IconListPenOutline16],
}

export function ToolCard({ toolName, block, cwd, openFile, inspect }: ToolProps) {
  const words = useWords()
  const given = argumentsOf(block.call?.argsRaw ?? block.argsRaw)
  const [usualTitle, icon] = TOOLS[toolName]!
  const title =
    given.redo === true
      ? 'redo'
      : given.operation === 'rename' || given.operation === 'format'
        ? given.operation
        : usualTitle
  const state: State =
    block.kind !== 'tool-result'
      ? 'running'
      : block.error?.code === 'interrupted'
        ? 'stopped'
        : block.isError
          ? 'error'
          : 'ok'
  const { subject, outcome, body } = contentOf(
    block.meta,
    words,
    toolName === 'grep' ? given : symbolQuery(given.symbol),
  )
  const text = (block.content ?? []).map((part) => part.text ?? '').join('\n')
  const asked = [given.operation, given.pattern, given.symbol, given.file_path ?? given.path]
    .filter((part) => typeof part === 'string')
    .map((part) => (cwd && part.startsWith(`${cwd}/`) ? part.slice(cwd.length + 1) : part))
  const described = asked.join(' · ') || text.split('\n', 1)[0]
  return (
    <OpenFile.Provider value={openFile}>
      <Frame
        name={toolName}
        icon={icon}
        title={words.titles[title]}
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

/** Arguments are whatever the model wrote, and only a part of that while they stream in. */
function argumentsOf(raw = ''): Section {
  try {
    return Object(JSON.parse(raw)) as Section
  } catch {
    return {}
  }
}

/** `x#2` names the second `x` of a line. */
function symbolQuery(symbol: unknown): Section | undefined {
  return typeof symbol === 'string'
    ? { pattern: symbol.replace(/#\d+$/, ''), literal: true }
    : undefined
}

/** Our card also gets the calls of the built-in of the same name: in older sessions, and when a tool group is switched off. */
function builtInBody(view: Section | null | undefined) {
  if (view?.card === 'read')
    return (
      <host.ReadBlock
        label={String(view.path)}
        lines={view.lines}
        totalLines={view.totalLines}
        lang={view.lang}
      />
    )
  if (view?.card === 'diff') return <host.DiffBlock diffs={view.diffs} />
  if (view?.card === 'search' && view.shape === 'matches')
    return (
      <host.SearchBlock
        kind="matches"
        files={view.files}
        total={view.total}
        truncated={view.truncated}
      />
    )
  return undefined
}
