"""Record the accepted version of a scene as a film, and verify the film itself."""
