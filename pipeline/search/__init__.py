"""Finding photos: by the people and dates in them, or by the faces in another image."""
