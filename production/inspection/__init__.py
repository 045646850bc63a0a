"""Look at a scene or listen to it, with no bake and no version."""
