-- What a scan measures. All of it can be computed again from the photos.

CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;

-- One row per distinct content. One with no location (its file was edited) is left out of groupings.
CREATE TABLE photos (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    digest BLOB NOT NULL UNIQUE,
    face_model TEXT NOT NULL,
    width INTEGER NOT NULL,  -- upright
    height INTEGER NOT NULL,
    orientation INTEGER NOT NULL DEFAULT 1,
    taken_at TEXT,  -- local time, YYYY-MM-DDTHH:MM:SS
    time_source TEXT,
    day_only INTEGER NOT NULL DEFAULT 0,
    utc_offset INTEGER,  -- minutes
    make TEXT,
    model TEXT,
    latitude REAL,
    longitude REAL
);
CREATE INDEX photos_by_time ON photos (taken_at);

CREATE TABLE locations (
    path BLOB PRIMARY KEY,  -- absolute, from os.fsencode
    photo INTEGER REFERENCES photos ON DELETE CASCADE,  -- NULL for a skipped file
    size INTEGER,
    mtime_ns INTEGER,
    status TEXT NOT NULL DEFAULT 'ok',
    reason TEXT,
    missing INTEGER NOT NULL DEFAULT 0,
    sidecars TEXT NOT NULL DEFAULT ''
) WITHOUT ROWID;
CREATE INDEX locations_by_photo ON locations (photo);

CREATE TABLE faces (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    photo INTEGER NOT NULL REFERENCES photos ON DELETE CASCADE,
    x REAL NOT NULL,
    y REAL NOT NULL,
    w REAL NOT NULL,
    h REAL NOT NULL,
    score REAL NOT NULL,
    quality REAL NOT NULL,  -- the embedding's length
    marked INTEGER NOT NULL DEFAULT 0  -- drawn by the user, not detected
);
CREATE INDEX faces_by_photo ON faces (photo);

-- Vectors are float32 bytes.
CREATE TABLE scenes (photo INTEGER PRIMARY KEY REFERENCES photos ON DELETE CASCADE, scene BLOB NOT NULL);
CREATE TABLE vectors (
    face INTEGER PRIMARY KEY REFERENCES faces ON DELETE CASCADE,
    embedding BLOB NOT NULL,
    clothing BLOB,
    attributes BLOB
);
CREATE TABLE thumbnails (face INTEGER PRIMARY KEY REFERENCES faces ON DELETE CASCADE, jpeg BLOB NOT NULL);
