"""The album's own similarity scale, the quality of faces, and each face's nearest faces."""
