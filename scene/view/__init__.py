"""What a camera sees of the scene as it renders."""
