"""What a scene plays: its strips and speakers, and their mix."""
