"""Point caches: their names, files and fingerprints, and how they are baked and adopted."""
