"""Reading and changing a scene."""
