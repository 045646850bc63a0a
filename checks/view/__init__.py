"""What the view checks share: the figures of a look through a camera."""
