"""One file for each check, and the kit for writing them: arrays in, findings out. No Blender here."""
