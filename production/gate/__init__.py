"""Validate & Commit: bake, record, judge, reopen, compare."""
