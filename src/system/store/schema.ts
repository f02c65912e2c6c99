/** Raise this, and add a tested migration, for any change to a released schema or to what its columns hold. */
export const FORMAT_VERSION = 2

/** Whether a row of `changes` is of a `.gitignore`. A query must have the same words for its index to be used. */
export const OF_IGNORE_FILE = `('/' || from_path GLOB '*/.gitignore' OR '/' || to_path GLOB '*/.gitignore')`

/**
 * A path is relative to the top of the project, with forward slashes, or absolute if it lies outside. Times are milliseconds
 * since 1970, and a digest is a base64url SHA-256. Every statement says IF NOT EXISTS, so that a migration can run it too.
 */
export const SCHEMA = `
CREATE TABLE IF NOT EXISTS facts (name TEXT PRIMARY KEY, value NOT NULL) WITHOUT ROWID;

-- Never expires. A session, its forks and its subagents name the same allocator. "lease_end": anchors/anchor-store.ts.
CREATE TABLE IF NOT EXISTS allocators (id TEXT PRIMARY KEY, position INTEGER NOT NULL, lease_end INTEGER) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS sessions (id TEXT PRIMARY KEY, allocator TEXT NOT NULL) WITHOUT ROWID;

-- What a session has seen of a file: anchors/file-anchors.ts and text/signature.ts.
CREATE TABLE IF NOT EXISTS views (
  session TEXT NOT NULL, path TEXT NOT NULL, digest TEXT NOT NULL, used INTEGER NOT NULL, state TEXT NOT NULL, sketch BLOB NOT NULL,
  PRIMARY KEY (session, path)
);
CREATE INDEX IF NOT EXISTS views_by_digest ON views (session, digest);

-- The journal: one entry a call. An undo or redo "reverts" others, a JSON list: one, or those of "reverts_turn".
-- "lead_session" and "lead_turn" are the user's turn that the call served: its own, unless it came from a subagent.
-- One that recovery rolled back has no "finished" until an undo has stopped at it. "details" is JSON: history/entries.ts.
CREATE TABLE IF NOT EXISTS entries (
  id INTEGER PRIMARY KEY AUTOINCREMENT, time INTEGER NOT NULL, finished INTEGER,
  session TEXT NOT NULL, turn INTEGER, lead_session TEXT NOT NULL, lead_turn INTEGER, tool TEXT NOT NULL,
  kind TEXT NOT NULL CHECK (kind IN ('change', 'undo', 'redo')), reverts TEXT NOT NULL, reverts_turn INTEGER,
  state TEXT NOT NULL CHECK (state IN ('staging', 'publishing', 'done', 'reverted', 'failed')),
  tag TEXT NOT NULL, details TEXT NOT NULL
);
CREATE INDEX IF NOT EXISTS entries_by_session ON entries (session, kind = 'undo', id) WHERE state = 'done';
CREATE INDEX IF NOT EXISTS entries_by_turn ON entries (lead_session, lead_turn);
CREATE INDEX IF NOT EXISTS entries_unfinished ON entries (id) WHERE finished IS NULL;

-- One row for each file of an entry. No path means that there is no such version, and no mode that it is a symlink.
-- "lines" is the line map, "moves" the lines from other files, and "metadata" the owner and attributes of a deleted file, all as JSON.
CREATE TABLE IF NOT EXISTS changes (
  entry INTEGER NOT NULL, position INTEGER NOT NULL,
  from_path TEXT, from_digest TEXT, from_mode INTEGER, to_path TEXT, to_digest TEXT, to_mode INTEGER, lines TEXT NOT NULL, moves TEXT, metadata TEXT,
  PRIMARY KEY (entry, position)
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS changes_by_path ON changes (to_path, entry);
CREATE INDEX IF NOT EXISTS changes_of_ignore_files ON changes (entry, position) WHERE ${OF_IGNORE_FILE};
CREATE INDEX IF NOT EXISTS changes_between_files ON changes (entry) WHERE moves NOT NULL OR from_path != to_path;

-- File bodies: whole, or a delta (text/delta.ts) over "base". A family is a whole body and the deltas that rest on it.
CREATE TABLE IF NOT EXISTS bodies (
  id INTEGER PRIMARY KEY, digest TEXT NOT NULL UNIQUE, family INTEGER NOT NULL, base INTEGER, depth INTEGER NOT NULL, is_zstd INTEGER NOT NULL, data BLOB NOT NULL
);
CREATE INDEX IF NOT EXISTS bodies_by_family ON bodies (family);
CREATE TABLE IF NOT EXISTS families (id INTEGER PRIMARY KEY AUTOINCREMENT, used INTEGER NOT NULL, bytes INTEGER NOT NULL);

-- Provenance never expires; "linework forget" erases it. The texts of a prompt are redacted. "lead_session" is the person's own session,
-- and "front_end" the agent that it was typed to.
CREATE TABLE IF NOT EXISTS prompts (
  id INTEGER PRIMARY KEY AUTOINCREMENT, time INTEGER NOT NULL, session TEXT NOT NULL, turn INTEGER NOT NULL, lead_session TEXT NOT NULL,
  front_end TEXT NOT NULL, prompt TEXT, earlier TEXT, brief TEXT
);
CREATE INDEX IF NOT EXISTS prompts_by_turn ON prompts (session, turn);

-- The author of a journal entry or, with no entry, of a change that was inferred from a shell command.
CREATE TABLE IF NOT EXISTS origins (
  id INTEGER PRIMARY KEY AUTOINCREMENT, entry INTEGER UNIQUE, time INTEGER NOT NULL,
  session TEXT NOT NULL, turn INTEGER, tool TEXT NOT NULL, prompt INTEGER, lead_session TEXT, lead_turn INTEGER, agent TEXT, why TEXT
);

-- A file by its path in the main worktree, and its versions without their text: backstory/lines/versions.ts. "head" is the one last seen.
CREATE TABLE IF NOT EXISTS files (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, head INTEGER);
CREATE TABLE IF NOT EXISTS versions (
  id INTEGER PRIMARY KEY, file INTEGER NOT NULL, digest TEXT NOT NULL, entry INTEGER, parent INTEGER, depth INTEGER NOT NULL,
  line_count INTEGER NOT NULL, kept TEXT NOT NULL, lines BLOB NOT NULL
);
CREATE INDEX IF NOT EXISTS versions_by_digest ON versions (file, digest);
CREATE INDEX IF NOT EXISTS versions_by_entry ON versions (entry) WHERE entry IS NOT NULL;
CREATE TABLE IF NOT EXISTS marks (file INTEGER NOT NULL, hash INTEGER NOT NULL, version INTEGER NOT NULL, PRIMARY KEY (file, hash, version)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS signatures (hash INTEGER NOT NULL, file INTEGER NOT NULL, PRIMARY KEY (hash, file)) WITHOUT ROWID;

-- The commands that have begun and not ended. "details" is JSON: history/observe/open-commands.ts.
CREATE TABLE IF NOT EXISTS open_commands (
  id TEXT PRIMARY KEY, tree TEXT NOT NULL, time INTEGER NOT NULL, session TEXT NOT NULL, lead_session TEXT NOT NULL, details TEXT NOT NULL
) WITHOUT ROWID;
-- The redacted text of the command behind an observed entry. It is as private as a prompt.
CREATE TABLE IF NOT EXISTS commands (
  entry INTEGER PRIMARY KEY, time INTEGER NOT NULL, session TEXT NOT NULL, lead_session TEXT NOT NULL, front_end TEXT NOT NULL, text TEXT NOT NULL
);
-- What a user's turn may have changed without a record: history/missed.ts.
CREATE TABLE IF NOT EXISTS missed (
  session TEXT NOT NULL, turn INTEGER NOT NULL, path TEXT NOT NULL, reason TEXT NOT NULL, PRIMARY KEY (session, turn, path, reason)
) WITHOUT ROWID;
-- The files that git ignored when a command changed them. Their text stays withheld, whatever the rules say later.
CREATE TABLE IF NOT EXISTS ignored_files (path TEXT PRIMARY KEY) WITHOUT ROWID;

-- Where another agent's conversation stands, as its hooks have told: backstory/prompts/conversations.ts.
CREATE TABLE IF NOT EXISTS conversations (session TEXT PRIMARY KEY, turn INTEGER NOT NULL, turn_key TEXT, prompt INTEGER) WITHOUT ROWID;
-- Its latest calls. One of Linework's own tools has a "digest" until the MCP server has taken it.
CREATE TABLE IF NOT EXISTS agent_calls (
  position INTEGER PRIMARY KEY, agent TEXT NOT NULL, id TEXT NOT NULL, session TEXT NOT NULL, lead_session TEXT NOT NULL, digest TEXT
);

-- Only format 1 wrote this: the files that a turn's shell commands were seen to change. "session" and "turn" are the user's, also for a subagent.
CREATE TABLE IF NOT EXISTS shell_changes (session TEXT NOT NULL, turn INTEGER NOT NULL, path TEXT NOT NULL, PRIMARY KEY (session, turn, path)) WITHOUT ROWID;

-- What a person has kept in a review: lines of one side of an entry's file. tools/review/decisions.ts.
CREATE TABLE IF NOT EXISTS kept (
  entry INTEGER NOT NULL, position INTEGER NOT NULL, side TEXT NOT NULL, from_line INTEGER NOT NULL, to_line INTEGER NOT NULL, after_entry INTEGER NOT NULL,
  PRIMARY KEY (entry, position, side, from_line, to_line)
) WITHOUT ROWID;

-- backstory/explanations.ts. The REAL columns are line fingerprints.
CREATE TABLE IF NOT EXISTS explanations (
  id INTEGER PRIMARY KEY, file INTEGER NOT NULL, hash TEXT NOT NULL, count INTEGER NOT NULL, first_line REAL NOT NULL, above REAL NOT NULL, below REAL NOT NULL,
  had_twin INTEGER NOT NULL, time INTEGER NOT NULL, session TEXT NOT NULL, front_end TEXT NOT NULL, text TEXT NOT NULL
);
CREATE INDEX IF NOT EXISTS explanations_by_file ON explanations (file);
`

/** For `JSON.stringify` and `JSON.parse` of a JSON column, in which these keys hold paths. */
export const convertingPaths =
  (convert: (path: string) => string) =>
  (key: string, value: unknown): unknown =>
    (key === 'path' || key === 'undoFile') && typeof value === 'string' ? convert(value) : value
