"""A play's music: composed or generated, measured, and mixed, as steps of the runner."""
