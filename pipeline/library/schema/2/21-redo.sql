-- An undone decision keeps its rows, so that it can be redone.
ALTER TABLE decisions ADD COLUMN undone INTEGER;  -- NULL while it stands; a later undo has a larger number
ALTER TABLE decisions ADD COLUMN undone_after INTEGER;  -- the latest decision at that moment
CREATE INDEX decisions_undone ON decisions (undone) WHERE undone NOT NULL;
CREATE VIEW undone AS SELECT id FROM decisions WHERE undone NOT NULL;

ALTER TABLE apart RENAME TO decided_apart;
CREATE VIEW apart AS SELECT * FROM decided_apart WHERE decision NOT IN undone;

-- The counter of changes after which placing the new faces is not enough.
ALTER TABLE changes RENAME COLUMN upsets TO whole_requests;
