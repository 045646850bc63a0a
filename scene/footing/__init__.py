"""Read a character's rig, play and measure it, and put a correction on it as a layer."""
