"""What Stagecheck builds for the user."""
