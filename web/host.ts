/** The parts of dsh's browser runtime that the cards use. */
import type { ComponentType } from 'react'

export interface ClientContext {
  readonly slots: {
    inject(slot: string, register: () => () => void): void
    register(
      entry: { name: string; key: string; priority: number },
      component: ComponentType<never>,
    ): () => void
  }
  effect(start: () => () => void): void
  inject(
    services: ['settingsScope'],
    start: (
      ctx: ClientContext & { settingsScope: { bind(spec: { namespace: string }): SettingsScope } },
    ) => void,
  ): void
}

export type Section = Readonly<Record<string, unknown>>

interface SettingsSnapshot {
  /** The settings in effect: `user` over `base` over the defaults. */
  readonly value: Section | undefined
  readonly base: Section | undefined
  readonly user: Section | undefined
  readonly writable: boolean
}

export interface SettingsScope {
  getSnapshot(): SettingsSnapshot
  subscribe(listener: () => void): () => void
  /** These take a top-level field, and resolve even if the host refuses the write. */
  set(field: string, value: unknown): Promise<void>
  unset(field: string): Promise<void>
}

/** A call that is still running has only `argsRaw`. */
interface ToolBlock {
  readonly kind?: string
  readonly argsRaw?: string
  readonly call?: { readonly argsRaw: string } | null
  readonly content?: readonly { readonly text?: string }[]
  readonly isError?: boolean
  readonly error?: { readonly code: string }
  readonly meta?: unknown
  /** How a built-in tool presents its result. */
  readonly resultView?: Section | null
}

export interface ToolProps {
  readonly toolName: string
  readonly block: ToolBlock
  readonly cwd?: string
  readonly openFile?: (path: string) => void
  readonly inspect?: () => void
}

export interface CommandProps {
  readonly node: {
    readonly name: string
    readonly args: string | null
    readonly outcome: { readonly kind: 'success' | 'error'; readonly text?: string } | null
  }
}
