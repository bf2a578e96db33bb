-- A person's birth date (YYYY-MM-DD) and the face that the user chose to stand for them.
ALTER TABLE people ADD COLUMN born TEXT;
ALTER TABLE people ADD COLUMN cover INTEGER;

-- As with names, the latest value that is not NULL holds. The date '' and the face 0 are none.
ALTER TABLE decided_people ADD COLUMN born TEXT;
ALTER TABLE decided_people ADD COLUMN cover INTEGER;
