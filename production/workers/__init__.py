"""Run a job in a fresh process of the same Blender."""
