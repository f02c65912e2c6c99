// What the bundles share: which packages go inside, and the notices that must travel with those.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { join, relative } from 'node:path'

const root = join(import.meta.dirname, '..')

/** Every call loads these and uses a small part of them, so a trimmed copy starts faster. */
const BUNDLED = /^(?:commander|diff|ignore|valibot|@valibot\/to-json-schema)$/

export const externalPackages = {
  name: 'external-packages',
  setup(build) {
    build.onResolve({ filter: /^[^./]/ }, ({ path, kind }) =>
      kind === 'entry-point' || BUNDLED.test(path) ? undefined : { path, external: true },
    )
  },
}

/** A command or a hook redacts its text in a new process, so it also has secretlint inside, with all that this imports. */
export const commandPackages = {
  name: 'command-packages',
  setup(build) {
    // `debug` would search the disk for this optional package at each start.
    build.onResolve({ filter: /^supports-color$/ }, ({ path }) => ({ path, namespace: 'empty' }))
    build.onLoad({ filter: /./, namespace: 'empty' }, () => ({ contents: '' }))
    build.onResolve({ filter: /^[^./]/ }, ({ path, kind, importer }) => {
      const isInside =
        BUNDLED.test(path) ||
        path.startsWith('@secretlint/') ||
        relative(root, importer).startsWith('node_modules')
      return kind === 'entry-point' || isInside ? undefined : { path, external: true }
    })
  },
}

/** Makes a bin load the commands from `cli.cjs`, and the hook from `hook.cjs`. */
export const commandsFromBundle = {
  name: 'commands-from-bundle',
  setup(build) {
    build.onResolve({ filter: /^\.\/main\.ts$/ }, () => ({ path: './cli.cjs', external: true }))
    build.onResolve({ filter: /hooks\/main\.ts$/ }, () => ({ path: './hook.cjs', external: true }))
  },
}

/** In CommonJS a static import becomes a `require`, which a package may not allow. That must fail the build, and not a user's command. */
export function checkRequires({ outputs }) {
  const { resolve } = createRequire(join(root, 'package.json'))
  for (const { imports } of Object.values(outputs)) {
    for (const { path, kind } of imports)
      if (kind === 'require-call' && !path.startsWith('node:')) resolve(path)
  }
}

/**
 * A bundle loads several times faster while it is all ASCII. esbuild sees to that except in regular expressions and raw strings.
 * Our raw strings are all sources of regular expressions, where an escape means the same.
 */
export function escapeToAscii(path) {
  const escape = (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`
  writeFileSync(path, readFileSync(path, 'utf8').replace(/[\u0080-\uffff]/g, escape))
}

/** The licences of the libraries among a bundle's `inputs`. */
export function licences(inputs) {
  const folders = new Set(
    Object.keys(inputs).flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []),
  )
  const notices = [...folders].toSorted().map((folder) => {
    const { name, license, author } = JSON.parse(
      readFileSync(join(root, folder, 'package.json'), 'utf8'),
    )
    const file = readdirSync(join(root, folder)).find((candidate) => /^licen[cs]e/i.test(candidate))
    return `${name}\n\n${file ? readFileSync(join(root, folder, file), 'utf8') : `${license} licence, by ${author?.name ?? author}\n`}`
  })
  return notices.join('\n---\n\n')
}
