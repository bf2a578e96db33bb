"""How a face, its person and its photo look: descriptors, small pictures and fingerprints."""
