-- Times are milliseconds since 1970. An owner is a token's name.

CREATE TABLE tokens (
    name TEXT PRIMARY KEY,
    digest BLOB NOT NULL, -- SHA-256 of the secret
    quota TEXT NOT NULL,
    created INTEGER NOT NULL
) STRICT;

CREATE TABLE uploads (
    owner TEXT NOT NULL,
    shelf TEXT NOT NULL, -- 'algorithm' or 'graph'
    id TEXT NOT NULL,
    object TEXT NOT NULL UNIQUE,
    bytes INTEGER NOT NULL,
    shared INTEGER NOT NULL DEFAULT FALSE,
    created INTEGER NOT NULL,
    details TEXT NOT NULL,
    PRIMARY KEY (shelf, id, owner)
) STRICT;

-- A running job is 'queued' here, which is what it is again after a restart.
CREATE TABLE jobs (
    number INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE, -- also the name of its object
    owner TEXT NOT NULL,
    state TEXT NOT NULL DEFAULT 'queued',
    algorithm TEXT NOT NULL,
    graph TEXT NOT NULL,
    algorithm_object TEXT, -- none for a bundled one
    graph_object TEXT NOT NULL,
    memory INTEGER NOT NULL,
    bytes INTEGER NOT NULL,
    has_folder INTEGER NOT NULL DEFAULT TRUE,
    submitted INTEGER NOT NULL,
    started INTEGER,
    finished INTEGER,
    error TEXT,
    is_usage_error INTEGER,
    params TEXT,
    stats TEXT
) STRICT;

CREATE INDEX jobs_by_owner ON jobs (owner, number);
CREATE INDEX jobs_by_end ON jobs (finished);

-- What is too long to read with every status.
CREATE TABLE job_contents (
    number INTEGER PRIMARY KEY REFERENCES jobs ON DELETE CASCADE,
    result BLOB, -- a small one; others are in the job's object
    events TEXT,
    request TEXT NOT NULL
) STRICT;

CREATE TABLE usage (owner TEXT PRIMARY KEY, bytes INTEGER NOT NULL) STRICT;

CREATE TRIGGER upload_added AFTER INSERT ON uploads BEGIN
    INSERT INTO usage VALUES (new.owner, new.bytes) ON CONFLICT DO UPDATE SET bytes = bytes + new.bytes;
END;
CREATE TRIGGER upload_removed AFTER DELETE ON uploads BEGIN
    UPDATE usage SET bytes = bytes - old.bytes WHERE owner = old.owner;
END;
CREATE TRIGGER job_added AFTER INSERT ON jobs BEGIN
    INSERT INTO usage VALUES (new.owner, new.bytes) ON CONFLICT DO UPDATE SET bytes = bytes + new.bytes;
END;
CREATE TRIGGER job_grown AFTER UPDATE OF bytes ON jobs BEGIN
    UPDATE usage SET bytes = bytes + new.bytes - old.bytes WHERE owner = new.owner;
END;
CREATE TRIGGER job_removed AFTER DELETE ON jobs BEGIN
    UPDATE usage SET bytes = bytes - old.bytes WHERE owner = old.owner;
END;
