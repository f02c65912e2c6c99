import { closeSync, openSync, readSync } from 'node:fs'
import { systemCode } from '../errors.ts'

/** As much of a file as the buffer holds. Nothing, if it has just gone or cannot be read. */
export function readStart(path: string, buffer: Buffer): Buffer {
  let descriptor: number | undefined
  try {
    descriptor = openSync(path, 'r')
    return buffer.subarray(0, readSync(descriptor, buffer))
  } catch (error) {
    if (systemCode(error) === undefined) throw error
    return buffer.subarray(0, 0)
  } finally {
    if (descriptor !== undefined) closeSync(descriptor)
  }
}
