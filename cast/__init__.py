"""From one drawing to a rigged character, as a pipeline on the step runner.

Pictures are `(rows, columns, 4)` sRGB arrays from 0 to 1, top row first. Positions are in *figure units* until a
mesh is made: the soles are at z = 0, the top of the head at z = 1, x = 0 is the middle of the front view's width,
and the figure faces -Y, so its left hand is at +X.
"""
