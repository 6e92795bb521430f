CREATE TABLE conversations (
    id TEXT PRIMARY KEY,
    title TEXT NOT NULL,
    -- 'explore', or 'build' for the record of a coding pass
    runtime TEXT NOT NULL,
    forked_from TEXT,
    starred INTEGER NOT NULL DEFAULT 0,
    -- Milliseconds since 1970, as is every time here
    updated_at INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
CREATE INDEX conversations_by_time ON conversations (runtime, updated_at);
CREATE INDEX starred_by_time ON conversations (updated_at) WHERE starred;

CREATE TABLE entries (
    id INTEGER PRIMARY KEY,
    conversation TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    -- A record::Entry as JSON, and its CRC-32
    body TEXT NOT NULL,
    checksum INTEGER NOT NULL
) STRICT;
CREATE INDEX entries_by_conversation ON entries (conversation);

-- Questions and answers, under their entry's id
CREATE VIRTUAL TABLE search USING fts5 (text, tokenize = 'unicode61 remove_diacritics 2');
INSERT INTO search (search, rank) VALUES ('secure-delete', 1);

CREATE TABLE proposals (
    id TEXT PRIMARY KEY,
    -- A record::Proposal as JSON
    body TEXT NOT NULL
) STRICT;

CREATE TABLE notes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    text TEXT NOT NULL
) STRICT;
