"""Independent owners, one writer: owners hand in edited copies, and the writer merges what is theirs to change."""
