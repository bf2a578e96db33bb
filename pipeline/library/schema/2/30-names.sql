-- Names that other programs gave, and a record of the files that facekin wrote names into.

-- What one file calls a face, as facekin last read or wrote it. A difference is another program's doing.
CREATE TABLE file_tags (
    face INTEGER NOT NULL REFERENCES faces ON DELETE CASCADE,
    path BLOB NOT NULL,
    name TEXT,  -- '' if the file does not name the face; NULL until facekin's first write is known to be done
    later_than INTEGER,  -- another program put that there after all the decisions up to this id
    written TEXT,  -- the name that facekin has written there
    places INTEGER NOT NULL DEFAULT 0,  -- a bit for each keyword list that facekin added it to, and one for a region
    PRIMARY KEY (face, path)
) WITHOUT ROWID;

-- The folder or archive that `export folders` made for a person, so that `forget` finds it.
CREATE TABLE exported_people (path BLOB PRIMARY KEY, person INTEGER NOT NULL) WITHOUT ROWID;

-- Names of regions that fit no face, until a scan has reported them.
CREATE TABLE faceless_tags (
    photo INTEGER NOT NULL REFERENCES photos ON DELETE CASCADE,
    name TEXT NOT NULL,
    PRIMARY KEY (photo, name)
) WITHOUT ROWID;

-- Names without boxes: who is in a photo, but not which face is theirs.
CREATE TABLE photo_tags (
    photo INTEGER NOT NULL REFERENCES photos ON DELETE CASCADE,
    embedded INTEGER NOT NULL,  -- from the photo itself rather than from a file beside it
    name TEXT NOT NULL,
    PRIMARY KEY (photo, embedded, name)
) WITHOUT ROWID;

-- Portraits whose person has not been found yet.
CREATE TABLE portraits (
    path BLOB PRIMARY KEY,
    name TEXT NOT NULL,
    face_model TEXT NOT NULL,
    embedding BLOB NOT NULL,
    match_at REAL NOT NULL  -- the least cosine that counts as a match for that model
) WITHOUT ROWID;

-- "Is this NAME?", about the person that each face belongs to.
CREATE TABLE name_questions (
    name TEXT NOT NULL,
    face INTEGER NOT NULL REFERENCES faces ON DELETE CASCADE,
    declined INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (name, face)
) WITHOUT ROWID;
CREATE INDEX name_questions_by_face ON name_questions (face);

-- A hash of each forgotten name, so that the files which still hold it do not bring it back.
CREATE TABLE forgotten_names (digest BLOB PRIMARY KEY) WITHOUT ROWID;
