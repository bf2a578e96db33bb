-- What a scan remembers so that it need not look at a file twice.

-- A photo's time and place come from the best of its locations, which this holds for each.
CREATE TABLE contexts (
    path BLOB PRIMARY KEY REFERENCES locations ON DELETE CASCADE ON UPDATE CASCADE,
    taken_at TEXT,
    time_source TEXT,
    day_only INTEGER NOT NULL,
    utc_offset INTEGER,
    latitude REAL,
    longitude REAL
) WITHOUT ROWID;

-- The time, camera and place in the file itself, as JSON.
CREATE TABLE own_metadata (photo INTEGER PRIMARY KEY REFERENCES photos ON DELETE CASCADE, metadata TEXT NOT NULL);

-- The photo that a file held before it was damaged; if it is repaired, the names carry over.
CREATE TABLE damaged (
    path BLOB PRIMARY KEY REFERENCES locations ON DELETE CASCADE ON UPDATE CASCADE,
    photo INTEGER NOT NULL REFERENCES photos ON DELETE CASCADE
) WITHOUT ROWID;
CREATE INDEX damaged_by_photo ON damaged (photo);

-- Files with unfamiliar names that turned out to be neither photos nor videos.
CREATE TABLE other_files (path BLOB PRIMARY KEY, size INTEGER NOT NULL, mtime_ns INTEGER NOT NULL) WITHOUT ROWID;

-- Every name that has travelled in XMP for a face, either way. A name is imported only the first time,
-- so reading an export back changes nothing and revives nothing.
CREATE TABLE tags (
    face INTEGER NOT NULL REFERENCES faces ON DELETE CASCADE,
    name TEXT NOT NULL,
    state TEXT NOT NULL CHECK (state IN ('waiting', 'read', 'written')),
    rank BLOB,  -- while waiting: of two files that disagree, the smaller wins
    PRIMARY KEY (face, name)
) WITHOUT ROWID;
CREATE INDEX tags_waiting ON tags (face) WHERE state = 'waiting';

-- Named regions in which the detector found no face, until the scan has had a closer look.
CREATE TABLE sought (
    photo INTEGER NOT NULL REFERENCES photos ON DELETE CASCADE,
    x REAL NOT NULL, y REAL NOT NULL, w REAL NOT NULL, h REAL NOT NULL,  -- upright centre and size
    name TEXT NOT NULL,
    rank BLOB NOT NULL,
    PRIMARY KEY (photo, x, y, name, rank)
) WITHOUT ROWID;
