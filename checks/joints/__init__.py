"""What the joint check is made of: its track, the mechanism's geometry, and the advice."""
