"""The cue book: its schema, and reading it."""
