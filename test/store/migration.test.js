// What users stored with the first release must open whole. The fixtures were written by that release.
import assert from 'node:assert/strict'
import { spawnSync } from 'node:child_process'
import { hash } from 'node:crypto'
import fs from 'node:fs'
import { join } from 'node:path'
import { DatabaseSync } from 'node:sqlite'
import { test } from 'node:test'
import { gunzipSync } from 'node:zlib'
import { applyUndo } from '../../src/hosts/library/patch.ts'
import { storeFolder } from '../../src/system/store/location.ts'
import { linework } from '../support/cli.js'
import { scratch } from '../support/scratch.js'

const FIXTURE = join(import.meta.dirname, '..', 'fixtures', 'store-1')
const released = JSON.parse(fs.readFileSync(join(FIXTURE, 'project.json'), 'utf8'))
const PATH_COLUMNS = {
  sessions: ['id'],
  views: ['session', 'path'],
  entries: ['session', 'lead_session', 'folders'],
  changes: ['path', 'renamed_from'],
  files: ['name'],
}

/** The fixture's project in a scratch folder. Format 1 holds absolute paths, so they are pointed there. */
async function releasedProject(context) {
  const project = await scratch(context)
  const folder = storeFolder(project.stateDir, project.root)
  fs.mkdirSync(folder, { recursive: true })
  for (const name of ['store.db', 'store.db-wal'])
    fs.writeFileSync(join(folder, name), gunzipSync(fs.readFileSync(join(FIXTURE, `${name}.gz`))))
  const path = join(folder, 'store.db')
  const database = new DatabaseSync(path)
  for (const [table, columns] of Object.entries(PATH_COLUMNS)) {
    for (const column of columns)
      database
        .prepare(`UPDATE ${table} SET ${column} = replace(${column}, ?, ?)`)
        .run(released.root, project.root)
  }
  database.close()
  // The name of the staging file that the kill left comes from its target's path.
  const staged = `${hash('sha256', project.path('k2.txt')).slice(0, 16)}.tmp`
  for (const [name, bytes] of Object.entries(released.files))
    project.put(name.replace(/\w+\.tmp$/, staged), Buffer.from(bytes, 'latin1'))
  await project.restart()
  return { ...project, database: path }
}

function filesOf(project) {
  const names = Object.keys(project.tree()).filter((name) => !name.endsWith('/'))
  return Object.fromEntries(names.map((name) => [name, project.bytes(name).toString('latin1')]))
}

function query(path, sql) {
  const database = new DatabaseSync(path)
  const rows = database.prepare(sql).all()
  database.close()
  return rows.map((row) => Object.assign({}, row))
}

async function assertOpensWhole(project) {
  const story = await project.ok('backstory', { path: 'greet.py' })
  assert.deepEqual(filesOf(project), released.trees[11])
  const [first, second] = story.value.lines
  assert.deepEqual(
    [first.anchor, first.origin, second.origin.prompt, second.explanation],
    [released.agentAnchor, undefined, 'Greet in German', 'The shop opened in Berlin.'],
  )
}

test('anchors, origins, encodings, the log and an interrupted change come through, and every change can be undone', async (context) => {
  const project = await releasedProject(context)
  await assertOpensWhole(project)
  assert.deepEqual((await project.ok('read', { file_path: 'legacy.txt' })).value.lines, [
    '中文',
    '订单',
  ])
  assert.equal(
    JSON.parse((await linework(project, ['read', 'cli.txt', '--json'])).stdout).value.anchors[0],
    released.terminalAnchor,
  )
  const { entries } = JSON.parse((await linework(project, ['log', '--json'])).stdout)
  assert.deepEqual(
    entries.filter(({ state }) => state === 'undone').map(({ id }) => id),
    [9, 7],
  )
  assert.deepEqual(entries.find(({ id }) => id === 4).files, [
    { path: 'old.log', action: 'renamed', from: 'today.log' },
    { path: 'today.log', action: 'created' },
  ])
  assert.deepEqual(entries.find(({ id }) => id === 5).files, [
    { path: 'old/gone.txt', action: 'deleted' },
  ])

  for (const id of [11, 6, 5, 4, 3, 2, 1]) {
    await project.ok('undo_last_edit', { id })
    assert.deepEqual(filesOf(project), released.trees[id - 1], `#${id}`)
  }
  assert.ok(!fs.existsSync(project.path('new')))
  await project.ok('undo_last_edit', { id: 9, redo: true })
  assert.equal(project.text('undone.txt'), 'taken back\n')
})

for (const hasStore of [true, false]) {
  test(`an undo file of format 1 takes its patch back, ${hasStore ? 'with' : 'without'} its store`, async (context) => {
    const project = await releasedProject(context)
    await assertOpensWhole(project)
    const report = await applyUndo('undo.json', {
      root: project.root,
      stateDir: hasStore ? project.stateDir : join(project.base, 'other'),
    })
    assert.ok(report.ok, JSON.stringify(report))
    assert.deepEqual(filesOf(project), {
      ...released.trees[10],
      'undo.json': released.files['undo.json'],
    })
  })
}

test('a migrated store has the tables of a new one, and follows its project when that moves', async (context) => {
  const [project, fresh] = [await releasedProject(context), await scratch(context, { a: '' })]
  // Upkeep from outside the project migrates the tables before the project's path is known.
  assert.equal(
    (await linework(project, ['forget', '--session', 'nobody', '--everywhere'])).status,
    0,
  )
  await assertOpensWhole(project)
  await fresh.anchors('a')
  const layout = `SELECT tables.name, columns.name AS "column", columns.type, columns."notnull" FROM sqlite_master AS tables LEFT JOIN pragma_table_info(tables.name) AS columns ORDER BY 1, 2`
  assert.deepEqual(
    query(project.database, layout),
    query(join(storeFolder(fresh.stateDir, fresh.root), 'store.db'), layout),
  )

  await project.workspace().close()
  const cwd = join(project.base, 'moved')
  fs.renameSync(project.root, cwd)
  assert.equal((await linework(project, ['undo', '5'], { cwd })).status, 0)
  assert.equal(fs.readFileSync(join(cwd, 'old/gone.txt'), 'utf8'), 'old/gone.txt\n')
})

test('a kill after any statement of the migration spoils nothing', async (context) => {
  const killer = join(import.meta.dirname, '..', 'support', 'killed-migration.js')
  const versions = new Set()
  for (let fatal = 1; ; fatal += 4) {
    const project = await releasedProject(context)
    const { signal, status } = spawnSync(process.execPath, [
      killer,
      project.root,
      project.stateDir,
      fatal,
    ])
    if (signal !== 'SIGKILL') {
      assert.equal(status, 0)
      break
    }
    versions.add(query(project.database, 'PRAGMA user_version')[0].user_version)
    await assertOpensWhole(project)
  }
  assert.deepEqual([...versions], [1, 2])
})

const OTHER_PROJECTS = {
  'has other files': { 'main.c': 'int main() {}\n' },
  'has other text under the same names': { 'greet.py': 'print("hi")\n', 'x.txt': 'mine\n' },
}

for (const [difference, files] of Object.entries(OTHER_PROJECTS)) {
  test(`a project that ${difference} gets nothing of the store at its path, and its owner still does`, async (context) => {
    const project = await releasedProject(context)
    await project.workspace().close()
    const aside = join(project.base, 'aside')
    fs.renameSync(project.root, aside)
    for (const [name, text] of Object.entries(files)) project.put(name, text)
    await linework(project, ['call', 'write', '{"file_path": "own.txt", "content": ""}'])
    assert.equal(JSON.parse((await linework(project, ['log', '--json'])).stdout).entries.length, 1)
    fs.renameSync(project.root, join(project.base, 'other'))
    fs.cpSync(aside, project.root, { recursive: true })
    await project.restart()
    await assertOpensWhole(project)
  })
}

test('a project that has stayed in place keeps its store, even with all its files gone', async (context) => {
  const project = await releasedProject(context)
  query(project.database, `UPDATE entries SET time = ${Date.now() + 1}`)
  for (const name of fs.readdirSync(project.root))
    fs.rmSync(project.path(name), { recursive: true })
  assert.match((await linework(project, ['log'])).stdout, /greet\.py/)
})
