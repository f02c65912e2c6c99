/** Tells without running git whether HEAD may have moved. It follows gitrepository-layout(5). */
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { statIfPresent } from '../files/paths.ts'
import type { Repository } from './repository.ts'
import { versionAt } from '../files/version.ts'

/** Equal stamps mean the same commit with the same history. */
export function headStamp({ gitDirectory, commonDirectory }: Repository): string {
  const parts: string[] = []
  for (let path = join(gitDirectory, 'HEAD'); parts.length < 5 && statIfPresent(path)?.isFile();) {
    const text = readFileSync(path, 'utf8').trim()
    parts.push(text)
    if (!text.startsWith('ref: ')) break
    path = join(commonDirectory, text.slice('ref: '.length))
  }
  const shared = ['packed-refs', 'shallow', 'reftable/tables.list', 'refs/replace'].map((name) =>
    join(commonDirectory, name),
  )
  return [...parts, ...[...shared, join(gitDirectory, 'reftable/tables.list')].map(versionAt)].join(
    '\n',
  )
}
