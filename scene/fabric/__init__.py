"""Cloth, soft bodies and node cloth as they render: what they cross, how deep, and how far they stretch."""
