/**
 * Loads a bundle with the code that V8 compiled for it in earlier runs. Node's own cache is made before a module runs,
 * so it lacks nearly every function. This one is made at the exit.
 *
 * A cache file is the bundle's stamp, one byte that counts the runs that have added to it, and V8's data.
 */
import {
  existsSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs'
import module from 'node:module'
import { dirname, join } from 'node:path'
import { Script } from 'node:vm'
import { defaultStateDirectory } from '../library/state-folder.ts'

/** Each run compiles only what it calls, and a hook has several kinds of event. */
export const LEARNING_RUNS = 12

/** Runs with one `cacheName` share a cache. Returns the bundle's exports. */
export function loadBundle(name: string, cacheName: string): unknown {
  const filename = join(import.meta.dirname, name)
  // Not in the temporary folder, where another user or a sandboxed agent could plant code for us to run.
  const folder = join(defaultStateDirectory(), 'stores', 'code')
  const isCached = existsSync(dirname(folder)) && !process.env.NODE_DISABLE_COMPILE_CACHE
  // The packages that are not in the bundle use Node's cache.
  if (isCached) module.enableCompileCache(folder)

  // V8 checks its own version, but of the source only the length.
  const { ino, size, ctimeMs } = statSync(filename)
  const stamp = Buffer.from(`${ino} ${size} ${ctimeMs}\n`)
  const path = join(folder, cacheName)
  const saved = isCached ? readCache(path, stamp) : undefined
  // The build keeps a bundle in ASCII.
  const source = `(function (module, require, __filename) {${readFileSync(filename, 'latin1')}\n})`
  const script = new Script(source, { filename, cachedData: saved?.subarray(1) })
  const runs = saved && !script.cachedDataRejected ? saved[0]! : 0
  if (isCached && runs < LEARNING_RUNS)
    process.once('exit', () =>
      writeCache(path, [stamp, Buffer.of(runs + 1), script.createCachedData()]),
    )

  const bundle = { exports: {} }
  script.runInThisContext()(bundle, module.createRequire(filename), filename)
  return bundle.exports
}

function readCache(path: string, stamp: Buffer): Buffer | undefined {
  try {
    const bytes = readFileSync(path)
    return stamp.equals(bytes.subarray(0, stamp.length)) ? bytes.subarray(stamp.length) : undefined
  } catch {
    return undefined
  }
}

/** V8 trusts the data, so the file must be whole, also after a power cut. */
function writeCache(path: string, parts: Buffer[]): void {
  const staged = `${path}.${process.pid}`
  try {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 })
    writeFileSync(staged, Buffer.concat(parts), { mode: 0o600, flush: true })
    renameSync(staged, path)
  } catch {
    // Without a cache, a command only starts more slowly.
    if (existsSync(staged)) rmSync(staged)
  }
}
