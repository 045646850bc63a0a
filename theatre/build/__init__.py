"""Build a play in Blender. Everything here runs in a worker, on a scene of its own."""
