"""What is kept beside a scene: its versions, and the working file with its caches."""
