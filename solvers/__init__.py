"""Numerical solvers. They propose; Blender decides."""
