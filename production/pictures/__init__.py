"""Pictures of a playback, drawn from its recording. They need no render, no GPU and no second playback."""
