-- What the user decided: a log that cannot be computed again. Undoing removes a decision's rows.

CREATE TABLE decisions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT NOT NULL,
    text TEXT NOT NULL,
    made_at TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ', 'now'))
);

-- A face's latest row holds.
CREATE TABLE decided_faces (
    face INTEGER NOT NULL REFERENCES faces ON DELETE CASCADE,
    decision INTEGER NOT NULL REFERENCES decisions ON DELETE CASCADE,
    verdict TEXT NOT NULL CHECK (verdict IN ('person', 'nobody', 'not_a_face')),
    person INTEGER CHECK ((person IS NOT NULL) = (verdict = 'person')),
    confidence REAL,
    was INTEGER,  -- the face's person just before
    picked INTEGER NOT NULL,  -- chosen itself, rather than as part of that person
    PRIMARY KEY (face, decision)
) WITHOUT ROWID;
CREATE INDEX decided_faces_by_decision ON decided_faces (decision);

-- The people that a decision is about. The latest value that is not NULL holds; the name '' is none.
CREATE TABLE decided_people (
    person INTEGER NOT NULL REFERENCES people ON DELETE CASCADE,
    decision INTEGER NOT NULL REFERENCES decisions ON DELETE CASCADE,
    held_as INTEGER,  -- if it covers every face that the person had, whose they are now
    name TEXT,
    ignored INTEGER,
    PRIMARY KEY (person, decision)
) WITHOUT ROWID;
CREATE INDEX decided_people_by_decision ON decided_people (decision);

-- Two faces that are two people, unless a later decision has put them in one.
CREATE TABLE apart (
    decision INTEGER NOT NULL REFERENCES decisions ON DELETE CASCADE,
    a INTEGER NOT NULL REFERENCES faces ON DELETE CASCADE,
    b INTEGER NOT NULL REFERENCES faces ON DELETE CASCADE,
    PRIMARY KEY (decision, a, b)
) WITHOUT ROWID;
CREATE INDEX apart_by_a ON apart (a);
CREATE INDEX apart_by_b ON apart (b);

-- What `forget` erased, so that no scan brings it back. Centre and size, as fractions of the photo.
CREATE TABLE forgotten_faces (
    digest BLOB NOT NULL, x REAL NOT NULL, y REAL NOT NULL, w REAL NOT NULL, h REAL NOT NULL,
    PRIMARY KEY (digest, x, y, w, h)
) WITHOUT ROWID;
CREATE TABLE forgotten_photos (digest BLOB PRIMARY KEY, folder BLOB) WITHOUT ROWID;
CREATE TABLE forgotten_folders (path BLOB PRIMARY KEY) WITHOUT ROWID;
