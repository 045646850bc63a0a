"""The flows, and what they keep. A flow's jobs, which run inside Blender, lie in its own folder."""
