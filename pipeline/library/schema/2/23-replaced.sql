-- Where a photo last was, for one whose file has since been edited or replaced.
CREATE TABLE former_locations (photo INTEGER PRIMARY KEY REFERENCES photos ON DELETE CASCADE, path BLOB NOT NULL);
CREATE TRIGGER location_replaced AFTER UPDATE OF photo ON locations WHEN OLD.photo IS NOT NEW.photo BEGIN
    DELETE FROM former_locations WHERE photo IN (OLD.photo, NEW.photo);
    INSERT INTO former_locations SELECT id, OLD.path FROM photos WHERE id = OLD.photo;
END;
CREATE TRIGGER location_left AFTER DELETE ON locations BEGIN
    DELETE FROM former_locations WHERE photo = OLD.photo;
    INSERT INTO former_locations SELECT id, OLD.path FROM photos WHERE id = OLD.photo;
END;

-- The face's decisions were passed on to the same face in another version of its photo, so dropping it loses none.
ALTER TABLE members ADD COLUMN passed_on INTEGER NOT NULL DEFAULT 0;
