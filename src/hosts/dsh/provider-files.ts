import { isUtf8 } from 'node:buffer'
import type { FsTarget, FsVersion } from '@deepseek-ai/dsh-fs'
import { LineworkError, messageOf, systemCode, type ErrorCode } from '../../errors.ts'
import {
  MAX_FILE_BYTES,
  stateOf,
  type FilePort,
  type FileWrite,
  type Snapshot,
} from '../../system/files/port.ts'
import { Content } from '../../text/content.ts'
import type { Context } from './host.ts'
import { sandboxDenial, type Policy } from './sandbox.ts'

/** A provider reports no modes. */
const ASSUMED_MODE = 0o644
const CODES: Readonly<Record<string, ErrorCode>> = {
  FS_STALE_VERSION: 'FILE_CHANGED',
  FS_NOT_OBSERVED: 'FILE_CHANGED',
  FS_NOT_FOUND: 'NOT_FOUND',
  FS_TOO_LARGE: 'TOO_LARGE',
  FS_ABORTED: 'CANCELLED',
}

/** Newer hosts' providers can delete. A rename is a write and a delete, which is all that their `moveFile` does. */
type Provider = Context['fs'] & {
  deleteFile?(
    target: FsTarget,
    expected: { version: FsVersion },
    signal?: AbortSignal,
    policy?: Policy,
  ): Promise<unknown>
}

/** The file port for a remote or custom provider, which is reached only through `ctx.fs`. It handles UTF-8 text files, and nothing else. */
export class ProviderFiles implements FilePort {
  readonly isLocal = false
  readonly #provider: Provider
  readonly #policy: Policy | undefined
  readonly #targets = new Map<string, FsTarget>()

  constructor(provider: Context['fs'], policy: Policy | undefined) {
    this.#provider = provider
    this.#policy = policy
  }

  /** For a path that this port has resolved or read. */
  readonly targetOf = (path: string): FsTarget => this.#targets.get(path)!

  /** A provider follows every link, a final one too. So a patch or an undo refuses a link, and never deletes its target. */
  async resolve(path: string): Promise<string> {
    const target = await this.#ask(() => this.#provider.resolve(path))
    const real = this.#provider.processPath(target)
    this.#targets.set(real, target)
    return real
  }

  async read(path: string): Promise<Snapshot> {
    const target = this.#targets.get(path) ?? this.targetOf(await this.resolve(path))
    this.#targets.set(path, target)
    const info = await this.#ask(() => this.#provider.stat(target))
    if (!info) return { kind: 'absent' }
    if (info.type !== 'file') return { kind: info.type === 'directory' ? 'directory' : 'special' }
    const bytes = await this.#ask(() => this.#provider.readBytes(target, undefined, MAX_FILE_BYTES))
    return {
      kind: 'file',
      content: new Content(Buffer.from(bytes)),
      mode: ASSUMED_MODE,
      version: info.version,
      modifiedMs: 0,
      hardLinked: false,
      recent: false,
    }
  }

  prepare: FilePort['prepare'] = async (writes) => {
    for (const { path, before, after } of writes) {
      const lacks = (what: string) =>
        new LineworkError(
          'UNSUPPORTED',
          `This session's file provider cannot ${what} (${path}). Use a shell command for that.`,
        )
      if (!after) {
        if (!this.#provider.deleteFile) throw lacks('delete or rename a file')
        if (before.kind !== 'file' || !isUtf8(before.content.bytes))
          throw lacks('bring back anything but UTF-8 text, so it is not deleted')
        continue
      }
      if (after.kind !== 'file' || (before.kind !== 'file' && before.kind !== 'absent'))
        throw lacks('write anything but a regular file')
      if (before.kind === 'file' ? after.mode !== before.mode : after.mode & 0o111)
        throw lacks('set a mode')
      if (![after, stateOf(before) ?? after].every((state) => isUtf8(state.content.bytes)))
        throw lacks('write anything but UTF-8')
      if (before.kind === 'absent' && writes.length > 1 && !this.#provider.deleteFile)
        throw lacks('take back a new file, should another part of the change fail')
    }
    return { makeFolders: [], pruneFolders: [] }
  }

  publish: FilePort['publish'] = async ({ writes, signal }, onPublished) => {
    for (const write of writes) {
      signal?.throwIfAborted()
      const version = await this.#ask(() => this.#write(write)).catch((error: LineworkError) => {
        // The write may have landed and only its answer been lost. Reported, it is looked at by the rollback.
        if (error.code === 'IO_ERROR' || error.code === 'CANCELLED') onPublished(write, undefined)
        throw error
      })
      onPublished(write, version)
    }
  }

  /** Gives the file's new version, unless it is deleted. */
  async #write({ path, before, after }: FileWrite): Promise<FsVersion | undefined> {
    const target = this.targetOf(path)
    const version = stateOf(before)?.version as FsVersion | undefined
    if (!after) {
      await this.#provider.deleteFile!(target, { version: version! }, undefined, this.#policy)
      return undefined
    }
    const intent =
      version === undefined
        ? ({ kind: 'createIfAbsent' } as const)
        : ({ kind: 'replaceIfVersion', version } as const)
    const text = after.content.bytes.toString()
    return (await this.#provider.writeText(target, text, intent, undefined, this.#policy)).version
  }

  /** The provider does its own staging. */
  async stage(): Promise<void> {}

  isStaged = (): boolean => false

  async discard(): Promise<void> {}

  async #ask<Result>(request: () => Promise<Result>): Promise<Result> {
    try {
      return await request()
    } catch (error) {
      const code = systemCode(error) ?? ''
      if (code === 'FS_SANDBOX_DENIED' && this.#policy) throw sandboxDenial(this.#policy.mode)
      throw new LineworkError(CODES[code] ?? 'IO_ERROR', messageOf(error), { cause: error })
    }
  }
}
