-- When the picture was taken. A scanner's time only tells when the print was scanned, so it counts as unknown.
ALTER TABLE photos ADD COLUMN shot_at TEXT GENERATED ALWAYS AS (iif(time_source = 'scanner', NULL, taken_at));
