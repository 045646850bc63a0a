"""A quick film of a version, or of two side by side."""
