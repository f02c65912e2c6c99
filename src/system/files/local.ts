/** The local file port. Its calls are synchronous inside: a trip through the thread pool costs more than most of them. */
import {
  closeSync,
  constants,
  openSync,
  readFileSync,
  readlinkSync,
  type BigIntStats,
} from 'node:fs'
import { basename } from 'node:path'
import { LineworkError } from '../../errors.ts'
import { Content } from '../../text/content.ts'
import { realParentPath, realPath, statIfPresent } from './paths.ts'
import { MAX_FILE_BYTES, type FilePort, type Snapshot } from './port.ts'
import { prepare } from './prepare.ts'
import { publish } from './publish.ts'
import { nameOnDisk } from './spelling.ts'
import { discard, findStaged, stageAll } from './staging.ts'
import { isRecent, versionOf } from './version.ts'

const MAX_CACHED_BYTES = 64 * 1024 * 1024
const MAX_CACHED_FILES = 512

export class LocalFiles implements FilePort {
  readonly isLocal = true
  /** Spares splitting and hashing a file again. The bytes are always read and compared, so it cannot go stale. */
  readonly #contents = new Map<string, Content>()
  #cachedBytes = 0

  async resolve(path: string, finalLink: 'follow' | 'keep'): Promise<string> {
    return finalLink === 'follow' ? realPath(path) : realParentPath(path)
  }

  async read(path: string): Promise<Snapshot> {
    // The version is taken first: a write during the read then fails the recheck.
    const status = statIfPresent(path)
    if (!status || nameOnDisk(path) !== basename(path)) return { kind: 'absent' }
    if (status.isDirectory()) return { kind: 'directory' }
    if (!status.isFile() && !status.isSymbolicLink()) return { kind: 'special' }
    const isFile = status.isFile()
    const recent = isRecent(status)
    const content = isFile
      ? this.#readContent(path, status)
      : new Content(readlinkSync(path, 'buffer'))
    return {
      kind: isFile ? 'file' : 'symlink',
      recent,
      content,
      mode: isFile ? Number(status.mode) & 0o7777 : 0,
      version: versionOf(status),
      modifiedMs: Number(status.mtimeMs),
      hardLinked: status.nlink > 1n,
    }
  }

  prepare: FilePort['prepare'] = async (...given) => prepare(...given)

  stage = stageAll

  isStaged: FilePort['isStaged'] = (tag, path) => findStaged(tag, path) !== undefined

  publish: FilePort['publish'] = (batch, onPublished) =>
    publish(batch, (write, version) => {
      if (write.after?.kind === 'file') this.#remember(write.path, write.after.content)
      onPublished(write, version)
    })

  discard: FilePort['discard'] = async (tag, paths) => discard(tag, paths)

  #readContent(path: string, status: BigIntStats): Content {
    if (status.size > MAX_FILE_BYTES)
      throw new LineworkError(
        'TOO_LARGE',
        `${path} is over the limit of ${MAX_FILE_BYTES >> 20} MiB. Use a shell command for it.`,
      )
    // Should the file be swapped for a link or a FIFO just now, neither follow it nor hang.
    const descriptor = openSync(
      path,
      constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK,
    )
    try {
      const bytes = readFileSync(descriptor)
      const cached = this.#contents.get(path)
      return this.#remember(path, cached?.bytes.equals(bytes) ? cached : new Content(bytes))
    } finally {
      closeSync(descriptor)
    }
  }

  #remember(path: string, content: Content): Content {
    this.#forget(path)
    this.#contents.set(path, content)
    this.#cachedBytes += content.bytes.length
    for (const oldest of this.#contents.keys()) {
      if (this.#cachedBytes <= MAX_CACHED_BYTES && this.#contents.size <= MAX_CACHED_FILES) break
      this.#forget(oldest)
    }
    return content
  }

  #forget(path: string): void {
    this.#cachedBytes -= this.#contents.get(path)?.bytes.length ?? 0
    this.#contents.delete(path)
  }
}
