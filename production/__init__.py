"""Running work and keeping it: workers, the commit, the version store."""
