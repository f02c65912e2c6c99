// The page supplies the primitives, and dsh installs no types for them. These are the parts in use.
declare module '@deepseek-ai/dsh-client-ui-primitives' {
  import type { FC, ReactNode } from 'react'

  export const DisclosureRow: FC<{
    icon: ReactNode
    title: string
    open: boolean
    expandable: boolean
    onToggle(): void
    expandOnRowClick: boolean
    keepContentWhenOpen: boolean
    collapsedContent: ReactNode
    children: ReactNode
  }>
  export const StateDot: FC<{ state: 'error' | 'warning' }>
  export const ReadBlock: FC<{ label: string; lines: unknown; totalLines: unknown; lang: unknown }>
  export const DiffBlock: FC<{ diffs: unknown }>
  export const SearchBlock: FC<{
    kind: 'matches'
    files: unknown
    total: unknown
    truncated: unknown
  }>
  export function writeClipboard(text: string): Promise<boolean>

  export type Icon = FC<{ size?: number }>
  export const IconBranchOutline16: Icon
  export const IconBrowseOutline16: Icon
  export const IconChevronDownOutline14: Icon
  export const IconCodeOutline16: Icon
  export const IconEditOutline16: Icon
  export const IconInspectOutline12: Icon
  export const IconListPenOutline16: Icon
  export const IconRefreshOutline16: Icon
  export const IconSearchOutline16: Icon
}

declare module '*.css' {
  const text: string
  export default text
}

/** The JSON Schema of the settings, which the build writes in. */
declare const SETTINGS_SCHEMA: import('@cfworker/json-schema').Schema
