"""What every layer shares: errors, findings, limits, progress, recordings, files and processes. No Blender here."""
