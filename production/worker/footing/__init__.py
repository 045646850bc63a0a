"""The parts of a solve that run inside Blender."""
