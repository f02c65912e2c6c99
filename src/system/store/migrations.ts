/** Brings a store of an earlier format up to date. Each step runs in one transaction, so a kill leaves it wholly old or wholly new. */
import { convertingPaths, SCHEMA } from './schema.ts'
import type { Store } from './store.ts'

/** In format 1 a rename was two rows of `changes`: a delete of the old path, and the new path with "renamed_from". */
const FROM_FORMAT_1 = `
DROP INDEX entries_by_session; DROP INDEX entries_by_turn; DROP INDEX entries_unfinished;
ALTER TABLE entries RENAME TO old_entries;
ALTER TABLE changes RENAME TO old_changes;
ALTER TABLE origins ADD COLUMN agent TEXT;
ALTER TABLE origins ADD COLUMN why TEXT;
UPDATE origins SET agent = (SELECT front_end FROM prompts WHERE id = origins.prompt);
ALTER TABLE allocators ADD COLUMN lease_end INTEGER;
${SCHEMA};

INSERT INTO entries (id, time, finished, session, turn, lead_session, lead_turn, tool, kind, reverts, reverts_turn, state, tag, details)
SELECT id, time, finished, session, turn, lead_session, lead_turn, tool, kind, reverts, reverts_turn, iif(state = 'pending', 'publishing', state), tag,
  json_patch(folders, json_object('companion', NULL, 'undoFile', folders ->> 'companion'))
FROM old_entries;

CREATE INDEX old_renames ON old_changes (entry, renamed_from);
WITH old AS (
  SELECT *, EXISTS (SELECT 1 FROM old_changes AS other WHERE other.entry = own.entry AND other.renamed_from = own.path) AS has_left FROM old_changes AS own
), files AS (
  SELECT target.entry, source.path AS from_path, source.before_digest, source.before_mode, target.path AS to_path, target.after_digest, target.after_mode,
    iif(source.path IS NULL, '[]', target.kept) AS lines
  FROM old AS target LEFT JOIN old_changes AS source ON source.entry = target.entry AND source.before_digest IS NOT NULL
    AND source.path = coalesce(target.renamed_from, iif(target.has_left, NULL, target.path))
  WHERE target.after_digest IS NOT NULL
  UNION ALL SELECT entry, path, before_digest, before_mode, NULL, NULL, NULL, '[]' FROM old
  WHERE before_digest IS NOT NULL AND NOT has_left AND (after_digest IS NULL OR renamed_from IS NOT NULL)
)
INSERT INTO changes (entry, position, from_path, from_digest, from_mode, to_path, to_digest, to_mode, lines)
SELECT entry, row_number() OVER (PARTITION BY entry ORDER BY coalesce(to_path, from_path)), from_path, before_digest, before_mode, to_path, after_digest, after_mode, lines FROM files;

DROP TABLE old_entries; DROP TABLE old_changes;
INSERT INTO facts VALUES ('hasAbsolutePaths', 1);
PRAGMA user_version = 2`

const PATH_COLUMNS = [
  'views.path',
  'changes.from_path',
  'changes.to_path',
  'files.name',
  'shell_changes.path',
  'missed.path',
  'ignored_files.path',
]
const SESSION_COLUMNS = [
  'sessions.id',
  'views.session',
  'entries.session',
  'entries.lead_session',
  'origins.session',
  'prompts.session',
  'prompts.lead_session',
  'explanations.session',
  'origins.lead_session',
  'commands.session',
  'commands.lead_session',
]

export function migrate(store: Store, version: number): void {
  if (version === 1) store.transaction(() => store.exec(FROM_FORMAT_1))
  // This needs the project's path, so it waits while the store is only opened for upkeep.
  if (store.top !== undefined && store.metadata('hasAbsolutePaths'))
    store.transaction(() => {
      rewritePaths(store, store.toStored)
      store.deleteMetadata('hasAbsolutePaths')
    })
}

/** Converts every path in the store. Where two rows then have one key, the converted one stays. */
export function rewritePaths(store: Store, convertPath: (path: string) => string): void {
  const rewrite = (columns: readonly string[], convert: (value: string) => string) => {
    store.defineFunction('converted', convert)
    for (const [table, column] of columns.map((name) => name.split('.'))) {
      const changed = `${column} IS NOT NULL AND ${column} != converted(${column})`
      store.exec(`UPDATE OR REPLACE ${table} SET ${column} = converted(${column}) WHERE ${changed}`)
    }
  }
  rewrite(PATH_COLUMNS, convertPath)
  rewrite(['entries.details', 'changes.moves'], (json) =>
    JSON.stringify(JSON.parse(json), convertingPaths(convertPath)),
  )
  // The terminal's session has the path of its work tree in its id.
  rewrite(SESSION_COLUMNS, (id) =>
    id.replace(/^cli:(.+)/s, (_, path: string) => `cli:${convertPath(path)}`),
  )
}
