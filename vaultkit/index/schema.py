"""The catalog's tables.

A *position* is a commit's place in the order of transaction time, from 1. The files as they are now
have the position NOW, so one test, `first <= position <= last`, serves the present and the past.
"""

NOW = 2**40
# Raise it whenever the tables, or what the parser makes of a note, change: sidecars then rebuild.
CATALOG_SCHEMA = 15
# In the column `initiative`, for a note that names more than one. No name has this character.
SEVERAL = "/"

# The subject of the commit in which `init` takes in the notes that were there.
ADOPTION = "init: adopt the notes"

# What lists test. An index that ends in these counts ten times faster than one that leads to the rows.
_TESTED = "last, hidden, kind, type, tier, layer, flags, valid_from, valid_to, content"

TABLES = f"""
CREATE TABLE state (key TEXT PRIMARY KEY, value) WITHOUT ROWID;

-- The working tree as last seen. `plain` is the blob id with CRLF read as LF, as git may store it.
CREATE TABLE files (
    path TEXT PRIMARY KEY, stamp INTEGER, fresh INTEGER, blob TEXT, plain TEXT, size INTEGER, modified REAL
) WITHOUT ROWID;

-- `time` is what the vault believes; `stated`, `written` and `mark` are the commit's own.
CREATE TABLE commits (
    position INTEGER PRIMARY KEY, id TEXT UNIQUE, time REAL, parents TEXT,
    stated REAL, written REAL, mark TEXT,
    subject TEXT, why TEXT, verb TEXT, role TEXT, actor TEXT, session TEXT, squashed INTEGER
);
CREATE INDEX commits_time ON commits (time);
CREATE INDEX commits_mark ON commits (mark);
CREATE INDEX commits_adopting ON commits (position) WHERE subject = '{ADOPTION}';

-- What each commit changed; no blob is a removal. A lineage is one note across its renames.
CREATE TABLE changes (
    path TEXT, position INTEGER, blob TEXT, lineage INTEGER, note_id TEXT, PRIMARY KEY (path, position)
) WITHOUT ROWID;
CREATE INDEX changes_position ON changes (position);
CREATE INDEX changes_lineage ON changes (lineage, position);
CREATE INDEX changes_removals ON changes (position) WHERE blob IS NULL;
CREATE INDEX changes_note_id ON changes (note_id) WHERE note_id IS NOT NULL;

-- One parse for each distinct text. `facts` is the Note without its links and list items, which are in
-- `details`. `due` is the soonest of its
-- open to-dos, and infinite if none has a deadline. build/abridging.py explains `abridged`.
CREATE TABLE contents (
    id INTEGER PRIMARY KEY AUTOINCREMENT, abridged INTEGER DEFAULT 0, blob TEXT UNIQUE, note_id TEXT,
    type TEXT, tier TEXT, layer TEXT, status TEXT, valid_from REAL, valid_to REAL, flags INTEGER,
    initiative TEXT, open_todos INTEGER, due REAL, size INTEGER, facts BLOB, details BLOB
);

-- The edge table. It holds a link's text, and `key` joins it to the files that it may name.
CREATE TABLE links (
    content INTEGER, number INTEGER, key TEXT, target TEXT, type TEXT, weight REAL,
    valid_from REAL, valid_to REAL, line INTEGER, PRIMARY KEY (content, number)
) WITHOUT ROWID;
CREATE INDEX links_key ON links (key);
CREATE INDEX links_supersedes ON links (key) WHERE type = 'supersedes';
CREATE INDEX links_contradicts ON links (key) WHERE type = 'contradicts';
CREATE INDEX links_from ON links (valid_from) WHERE valid_from IS NOT NULL;
CREATE INDEX links_to ON links (valid_to) WHERE valid_to IS NOT NULL;

-- Tags, aliases, initiatives, marks, and the names of properties and fields.
CREATE TABLE terms (kind TEXT, value TEXT, content INTEGER, PRIMARY KEY (kind, value, content)) WITHOUT ROWID;

-- One file with one content over a range of positions. It repeats the content's columns, so that
-- a list needs no join.
CREATE TABLE versions (
    id INTEGER PRIMARY KEY AUTOINCREMENT, path TEXT, key TEXT, kind TEXT, blob TEXT, content INTEGER,
    first INTEGER, last INTEGER, lineage INTEGER, hidden INTEGER, note_id TEXT, type TEXT, tier TEXT,
    layer TEXT, status TEXT, valid_from REAL, valid_to REAL, flags INTEGER,
    initiative TEXT, open_todos INTEGER, due REAL, abridged INTEGER
);
CREATE INDEX versions_path ON versions (path, first);
CREATE INDEX versions_key ON versions (key, first, last, hidden);
CREATE INDEX versions_content ON versions (content);
CREATE INDEX versions_lineage ON versions (lineage);
CREATE INDEX versions_first ON versions (first);
CREATE INDEX versions_type ON versions (type, first, {_TESTED});
CREATE INDEX versions_layer ON versions (layer, first, initiative, {_TESTED});
CREATE INDEX versions_open ON versions (due, first DESC, initiative, open_todos, {_TESTED})
    WHERE open_todos > 0;
CREATE INDEX members ON versions (initiative, first, {_TESTED}) WHERE initiative IS NOT NULL;
CREATE INDEX members_type ON versions (initiative, type, first, {_TESTED}) WHERE initiative IS NOT NULL;
CREATE INDEX members_layer ON versions (initiative, layer, first, {_TESTED}) WHERE initiative IS NOT NULL;
CREATE INDEX members_open ON versions (initiative, first, path, open_todos, {_TESTED})
    WHERE initiative IS NOT NULL AND open_todos > 0;
CREATE INDEX versions_outdated ON versions (last) WHERE last = {NOW - 1};
CREATE INDEX versions_kind ON versions (kind) WHERE kind != 'note';
CREATE INDEX versions_abridged ON versions (last, first, abridged, content) WHERE abridged;
CREATE INDEX versions_attached ON versions (blob) WHERE kind = 'attachment';
CREATE INDEX versions_hidden ON versions (hidden) WHERE hidden != 0;
CREATE INDEX versions_note_id ON versions (note_id) WHERE note_id IS NOT NULL;
CREATE INDEX versions_from ON versions (valid_from) WHERE valid_from IS NOT NULL;
CREATE INDEX versions_to ON versions (valid_to) WHERE valid_to IS NOT NULL;

-- SQLite takes any value of a column to mean ten rows. These figures are fixed, so that every vault gets
-- the same plans: an initiative alone narrows less than a tag or a name, but more with a type or a layer.
ANALYZE sqlite_schema;
INSERT INTO sqlite_stat1 VALUES
    ('versions', 'members', '500000 2000 1'), ('versions', 'members_type', '500000 2000 4 1'),
    ('versions', 'members_layer', '500000 2000 5 1'), ('versions', 'members_open', '10000 100 1'),
    ('versions', 'versions_open', '500 1');

-- The name keys at which supersession has changed, the latest last.
CREATE TABLE supersession_changes (number INTEGER PRIMARY KEY AUTOINCREMENT, key TEXT UNIQUE);

-- What commits say of access: the file at `path` follows the rule of `origin`, or without one is revealed.
CREATE TABLE statements (position INTEGER, path TEXT, origin TEXT);
CREATE INDEX statements_position ON statements (position);

-- A note that two devices had at two paths, until the merge at `position` removed one of them.
CREATE TABLE forks (position INTEGER, removed TEXT, kept TEXT);
CREATE INDEX forks_position ON forks (position);
CREATE INDEX forks_kept ON forks (kept);

-- From `position` on, the version is known to carry the rule of `origin`.
CREATE TABLE origins (
    path TEXT, first INTEGER, position INTEGER, origin TEXT, PRIMARY KEY (path, first, position)
) WITHOUT ROWID;
CREATE INDEX origins_position ON origins (position);

-- Restricted folders that moved as a whole. No `old` means that the folder was revealed.
CREATE TABLE moved_folders (position INTEGER, new TEXT, old TEXT);

-- What was read from each distinct PDF. One without `pages` waits to be read.
CREATE TABLE pdfs (blob TEXT PRIMARY KEY, problem TEXT, detail TEXT, pages BLOB);
CREATE INDEX pdfs_waiting ON pdfs (blob) WHERE pages IS NULL;
CREATE INDEX pdfs_failed ON pdfs (blob) WHERE problem IS NOT NULL;

-- Versions that the text index does not have yet.
CREATE TABLE unflushed (version INTEGER PRIMARY KEY);

INSERT INTO contents (id, blob, type, tier, layer, flags, open_todos, facts)
VALUES (0, '', 'file', 'operational', 'warm', 0, 0, x'80');
"""

# Before the blob id of a canvas in `contents`, since the same bytes in a note mean something else.
CANVAS_PREFIX = "canvas:"

# Bits of `flags`.
PULLED = 1  # copied from a cloud
CHECKED = 2  # tied to a live check
SUPERSEDES = 4

# Bits of `hidden`.
HIDDEN_HERE = 1
HIDDEN_LATER = 2  # a later version of the note is hidden
