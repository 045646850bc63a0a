"""Limits, recordings, findings, and the checks themselves: arrays in, findings out. No Blender here."""
