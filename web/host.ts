/** The parts of dsh's browser runtime that the cards use. */
import type { ComponentType } from 'react'
import type { Connection } from './review/client.ts'

export interface ClientContext {
  readonly slots: {
    inject(slot: string, register: () => () => void): void
    register(
      entry: {
        name: string
        key?: string
        id?: string
        priority?: number
        order?: number
        /** In a slot that draws only one entry: the first that gives no null. */
        select?(props: never): unknown
      },
      component: ComponentType<never>,
    ): () => void
  }
  effect(start: () => () => void): void
  /** `start` runs once the service is there, which may be never. */
  inject<Name extends keyof Services>(
    services: [Name],
    start: (ctx: ClientContext & Pick<Services, Name>) => void,
  ): void
}

export interface Sessions {
  binding?(
    sessionId: string,
  ): { readonly session: { command(line: string): Promise<{ readonly ok: boolean }> } } | undefined
}

interface Services {
  readonly connection: Connection
  readonly sessions: Sessions
  readonly conversationEvents: { register(definition: { readonly kind: string }): unknown }
  readonly settingsScope: { bind(spec: { namespace: string }): SettingsScope }
  /** What newer hosts have in its place. */
  readonly configForms: { get(entryId: string): SettingsScope }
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
export interface ToolBlock {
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
  readonly openFile?: (path: string, at?: { line: number }) => void
  readonly inspect?: () => void
}

export interface CommandNode {
  readonly kind: 'command'
  readonly seq: number
  readonly name: string
  readonly args: string | null
  readonly outcome: { readonly kind: 'success' | 'error'; readonly text?: string } | null
}

/** What a strip above the message box gets. */
export interface DockProps {
  readonly sessionId: string
  readonly session?: {
    readonly composerPhase?: string
    readonly nodes?: readonly { readonly kind: string }[]
  }
}

export interface ConversationEvent {
  readonly type: string
  readonly data: { readonly turn: number; readonly meta?: unknown }
}

/** What a row under a turn's last message gets. */
export interface TurnTailProps extends Pick<ToolProps, 'openFile'> {
  readonly turn: { readonly data: { get(key: string): unknown } }
}
