"""Quick renders of what was judged. They are made after the verdict, and kept outside the versions."""
