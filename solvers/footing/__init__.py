"""The body/foot solver: where a moved character's body and feet go, from arrays alone.

`methods.coordinated` reads top to bottom: choose a depth (`depth`) and lay out its `plan`: where each foot comes
down (`footholds`), how it tilts (`feet`), what else rests (`rests`), the bounds of every height (`corridor`). Then
solve the heights and tilts (`heights`).
"""
