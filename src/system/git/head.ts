/** Tells without running git whether HEAD may have moved. It follows gitrepository-layout(5). */
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { statIfPresent } from '../files/paths.ts'
import { versionAt } from '../files/version.ts'
import type { Repository } from './repository.ts'
import { gitSync } from './run.ts'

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

export interface Head {
  /** Absent where HEAD is detached. */
  readonly branch?: string | undefined
  /** Absent before the first commit. */
  readonly commit?: string | undefined
}

/** Runs git only for a reftable repository, whose refs are not plain files. */
export function readHead({ top, gitDirectory, commonDirectory }: Repository): Head {
  const textOf = (path: string) =>
    statIfPresent(path)?.isFile() ? readFileSync(path, 'utf8').trim() : undefined
  const head = textOf(join(gitDirectory, 'HEAD'))
  if (!head?.startsWith('ref: ')) return { commit: head }
  const ref = head.slice('ref: '.length)
  if (ref === 'refs/heads/.invalid') {
    return {
      branch: gitSync(top, ['branch', '--show-current']),
      commit: gitSync(top, ['rev-parse', '--verify', 'HEAD']),
    }
  }
  const packed = () =>
    textOf(join(commonDirectory, 'packed-refs'))
      ?.split('\n')
      .find((line) => line.endsWith(` ${ref}`))
      ?.split(' ')[0]
  return {
    branch: ref.replace(/^refs\/heads\//, ''),
    commit: textOf(join(commonDirectory, ref)) ?? packed(),
  }
}
