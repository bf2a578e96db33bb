-- Videos, versions of one picture, and the version of each measurement.

-- The version of each kind of measurement that the photo's rows hold, as JSON. The default is format 1's.
ALTER TABLE photos ADD COLUMN measured_by TEXT NOT NULL DEFAULT
    '{"attributes":1,"backdrop":1,"clothing":1,"detection":1,"embedding":1,"metadata":1,"thumbnail":1}';
ALTER TABLE photos ADD COLUMN pixels BLOB;  -- a digest of the picture alone, which editing its tags leaves the same
ALTER TABLE photos ADD COLUMN live_id TEXT;  -- what a Live Photo's still and clip share
ALTER TABLE photos ADD COLUMN flaw TEXT;  -- why only part of the file could be scanned
ALTER TABLE photos ADD COLUMN duration REAL;  -- a video's length in seconds; NULL for a photo
CREATE INDEX photos_by_pixels ON photos (pixels) WHERE pixels NOT NULL;
CREATE INDEX photos_by_live_id ON photos (live_id) WHERE live_id NOT NULL;

ALTER TABLE contexts ADD COLUMN corrected INTEGER NOT NULL DEFAULT 0;  -- someone set the time in another program

-- In a video: when the face's best frame is, and when it comes into view and leaves. NULL in a photo.
ALTER TABLE faces ADD COLUMN second REAL;
ALTER TABLE faces ADD COLUMN first_second REAL;
ALTER TABLE faces ADD COLUMN last_second REAL;

-- What tells whether two photos are versions of one picture. `compared`: the scan has looked for the others.
CREATE TABLE fingerprints (
    photo INTEGER PRIMARY KEY REFERENCES photos ON DELETE CASCADE,
    compared INTEGER NOT NULL DEFAULT 0,
    subsecond TEXT,  -- the decimals of the capture time
    fingerprint BLOB NOT NULL
);
CREATE INDEX fingerprints_to_compare ON fingerprints (photo) WHERE NOT compared;

-- Two versions of one picture, with the faces that they share as a JSON list of [face of a, face of b].
CREATE TABLE version_pairs (
    a INTEGER NOT NULL REFERENCES photos ON DELETE CASCADE,
    b INTEGER NOT NULL REFERENCES photos ON DELETE CASCADE,
    faces TEXT NOT NULL,
    PRIMARY KEY (a, b)
) WITHOUT ROWID;
CREATE INDEX version_pairs_by_b ON version_pairs (b);

-- A lesser version of a picture points to the best one, and each of its faces to the same face there.
-- Only the best version's faces are grouped, shown and decided about.
ALTER TABLE photos ADD COLUMN best INTEGER REFERENCES photos ON DELETE SET NULL;
ALTER TABLE faces ADD COLUMN same_as INTEGER REFERENCES faces ON DELETE SET NULL;
CREATE INDEX photos_by_best ON photos (best) WHERE best NOT NULL;
CREATE INDEX faces_by_same_as ON faces (same_as) WHERE same_as NOT NULL;

-- `located`: some file, even a missing one, holds the photo. Kept true by the triggers below.
-- `counted`: it is located, and is its picture's best version.
ALTER TABLE photos ADD COLUMN located INTEGER NOT NULL DEFAULT 0;
ALTER TABLE photos ADD COLUMN counted INTEGER GENERATED ALWAYS AS (located AND best IS NULL);
UPDATE photos SET located = 1 WHERE id IN (SELECT photo FROM locations);
CREATE INDEX photos_not_counted ON photos (id) WHERE NOT counted;

CREATE TRIGGER located_by_insert AFTER INSERT ON locations BEGIN
    UPDATE photos SET located = 1 WHERE id = NEW.photo AND NOT located;
END;
CREATE TRIGGER located_by_delete AFTER DELETE ON locations BEGIN
    UPDATE photos SET located = EXISTS (SELECT 1 FROM locations WHERE photo = photos.id) WHERE id = OLD.photo;
END;
CREATE TRIGGER located_by_update AFTER UPDATE OF photo ON locations WHEN OLD.photo IS NOT NEW.photo BEGIN
    UPDATE photos SET located = EXISTS (SELECT 1 FROM locations WHERE photo = photos.id)
    WHERE id IN (OLD.photo, NEW.photo);
END;
CREATE TRIGGER best_version_changed AFTER UPDATE OF best ON photos WHEN OLD.best IS NOT NEW.best BEGIN
    UPDATE changes SET measurements = measurements + 1, packed = iif(NEW.id <= packed, 0, packed);
END;

-- For the clip of a Live Photo, whose status is 'live': the path of its still.
ALTER TABLE locations ADD COLUMN still BLOB;
CREATE INDEX locations_by_still ON locations (still) WHERE still NOT NULL;

-- A small JPEG of each face's head and upper body, and the learnt descriptor of it, in float16.
CREATE TABLE figures (face INTEGER PRIMARY KEY REFERENCES faces ON DELETE CASCADE, jpeg BLOB NOT NULL);
CREATE TABLE appearances (
    face INTEGER PRIMARY KEY REFERENCES figures ON DELETE CASCADE,
    version INTEGER NOT NULL,
    vector BLOB NOT NULL
);
CREATE INDEX appearances_by_version ON appearances (version);
CREATE TRIGGER appearance_added AFTER INSERT ON appearances BEGIN
    UPDATE changes SET measurements = measurements + 1,
        packed = iif((SELECT photo FROM faces WHERE id = NEW.face) <= packed, 0, packed);
END;

-- A few blocks of colour from where a forgotten face was: enough to know that very shot again after a
-- crop or a turn, and too few to show the person or to find them in another shot.
CREATE TABLE forgotten_mosaics (mosaic BLOB PRIMARY KEY, digest BLOB NOT NULL) WITHOUT ROWID;

-- As forgotten_faces, for videos.
CREATE TABLE forgotten_video_faces (
    digest BLOB NOT NULL, x REAL NOT NULL, y REAL NOT NULL, w REAL NOT NULL, h REAL NOT NULL,
    second REAL NOT NULL, first_second REAL NOT NULL, last_second REAL NOT NULL,
    PRIMARY KEY (digest, second, x, y)
) WITHOUT ROWID;
