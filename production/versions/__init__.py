"""What can be done with accepted versions: restore, prune, diff and pack."""
