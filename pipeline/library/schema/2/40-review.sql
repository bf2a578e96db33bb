-- When a person loses their last face, to a merge or a regrouping, the id leads on to whoever has this one.
ALTER TABLE people ADD COLUMN last_face INTEGER;
CREATE TRIGGER person_emptied AFTER UPDATE OF best_face ON people
WHEN NEW.best_face IS NULL AND OLD.best_face NOT NULL BEGIN
    UPDATE people SET last_face = OLD.best_face WHERE id = NEW.id;
END;
