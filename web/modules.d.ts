// The page supplies the primitives, and dsh installs no types for them. Any of them may be missing on another version.
declare module '@deepseek-ai/dsh-client-ui-primitives' {
  import type { FC } from 'react'

  type Block = FC<Record<string, unknown>> | undefined
  export const ReadBlock: Block
  export const DiffBlock: Block
  export const SearchBlock: Block
  export const writeClipboard: ((text: string) => Promise<boolean>) | undefined
}

declare module '*.css' {
  const text: string
  export default text
}

/** The JSON Schema of the settings, which the build writes in. */
declare const SETTINGS_SCHEMA: import('./settings/fields.ts').Schema
