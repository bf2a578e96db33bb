-- Who is who now: derived from the measurements and the decisions.

-- An id is never used again. A row with no faces is not shown, and stays for the sake of undo.
CREATE TABLE people (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT,
    name_key TEXT,  -- the name without regard to case
    ignored INTEGER NOT NULL DEFAULT 0,
    faces INTEGER NOT NULL DEFAULT 0,
    photos INTEGER NOT NULL DEFAULT 0,
    best_face INTEGER,
    first_seen TEXT,
    last_seen TEXT
);
CREATE INDEX people_by_name ON people (name_key) WHERE name_key IS NOT NULL;
CREATE INDEX people_by_size ON people (faces DESC, id);

-- One row per face.
CREATE TABLE members (
    face INTEGER PRIMARY KEY REFERENCES faces ON DELETE CASCADE,
    photo INTEGER NOT NULL,
    person INTEGER,  -- NULL for an ungrouped face
    confidence REAL,
    placed INTEGER NOT NULL DEFAULT 0,  -- a grouping has seen the face
    -- The face's latest row in decided_faces, and the count of decisions when that last changed.
    decision INTEGER,
    verdict TEXT,
    decided_person INTEGER,
    decided_at INTEGER NOT NULL DEFAULT 0,
    -- Where a grouping last put the face while no decision covered it; undo returns it there.
    cluster INTEGER,
    cluster_confidence REAL
);
CREATE INDEX members_by_person ON members (person, photo);

CREATE TABLE suggestions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    a INTEGER NOT NULL REFERENCES faces ON DELETE CASCADE,
    b INTEGER NOT NULL REFERENCES faces ON DELETE CASCADE,
    confidence REAL NOT NULL,
    gain REAL NOT NULL,
    reasons TEXT NOT NULL  -- a JSON list
);
CREATE INDEX suggestions_by_gain ON suggestions (gain DESC, id);
CREATE INDEX suggestions_by_a ON suggestions (a);
CREATE INDEX suggestions_by_b ON suggestions (b);

-- Counters that tell a grouping whether it has anything to do. `upsets` are changes that need a whole one.
-- The photos with ids up to `packed` are as the packed copy of the measurements has them.
CREATE TABLE changes (measurements INTEGER, decisions INTEGER, upsets INTEGER, packed INTEGER);
INSERT INTO changes VALUES (0, 0, 0, 0);

CREATE TRIGGER face_added AFTER INSERT ON faces BEGIN
    INSERT INTO members (face, photo) VALUES (NEW.id, NEW.photo);
    UPDATE changes SET measurements = measurements + 1, packed = iif(NEW.photo <= packed, 0, packed);
END;
CREATE TRIGGER face_removed AFTER DELETE ON faces BEGIN
    UPDATE changes SET measurements = measurements + 1, packed = iif(OLD.photo <= packed, 0, packed);
END;
CREATE TRIGGER face_measured_again AFTER UPDATE ON vectors BEGIN
    UPDATE members SET placed = 0 WHERE face = NEW.face;
    UPDATE changes SET measurements = measurements + 1, packed = 0;
END;
CREATE TRIGGER context_changed AFTER UPDATE ON photos
WHEN (OLD.taken_at, OLD.time_source, OLD.day_only, OLD.utc_offset,
        OLD.latitude, OLD.longitude, OLD.face_model)
    IS NOT (NEW.taken_at, NEW.time_source, NEW.day_only, NEW.utc_offset,
        NEW.latitude, NEW.longitude, NEW.face_model)
BEGIN
    UPDATE members SET placed = 0 WHERE face IN (SELECT id FROM faces WHERE photo = NEW.id);
    UPDATE changes SET measurements = measurements + 1, packed = iif(NEW.id <= packed, 0, packed);
END;
CREATE TRIGGER location_added AFTER INSERT ON locations WHEN NEW.photo IS NOT NULL BEGIN
    UPDATE changes SET measurements = measurements + 1, packed = iif(NEW.photo <= packed, 0, packed);
END;
CREATE TRIGGER location_removed AFTER DELETE ON locations WHEN OLD.photo IS NOT NULL BEGIN
    UPDATE changes SET measurements = measurements + 1, packed = iif(OLD.photo <= packed, 0, packed);
END;
CREATE TRIGGER location_changed AFTER UPDATE ON locations
WHEN (OLD.photo, OLD.path) IS NOT (NEW.photo, NEW.path) BEGIN
    UPDATE changes SET measurements = measurements + 1,
        packed = iif(OLD.photo <= packed OR NEW.photo <= packed, 0, packed);
END;
