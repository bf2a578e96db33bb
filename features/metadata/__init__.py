"""Time, camera and place, from tags, sidecars and paths."""
