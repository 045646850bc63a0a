"""The body/foot solver: where a moved character's body and feet go, from arrays alone.

`methods.coordinated` reads top to bottom: choose a depth (`depth`), choose where each foot
comes down (`footholds`), bound every height (`corridor`), solve the heights (`heights`).
"""
