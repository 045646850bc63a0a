"""A person's hands on Blender's window. This runs inside the application, started with --enable-event-simulate.

A script is a generator: each `yield` lets Blender handle the events and redraw. Buttons are found as a person finds
them, by moving the mouse down the sidebar, and are pressed with the mouse.
"""

import importlib
import os
import struct
import sys
import time
import traceback
from pathlib import Path

import bpy
import numpy as np

_ROW = 18  # pixels; less than a button's height
_EDGE = 6  # a click this near to a button's edge can miss
_found_at = {}  # a person looks first where the button was last time


def perform(script):
    """Run the script, then quit: with status 0 only if it reached its end."""

    def step():
        try:
            next(script)
            return 0.01
        except StopIteration:
            status = 0
        except BaseException:
            traceback.print_exc()
            status = 1
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(status)

    bpy.app.timers.register(step, first_interval=0.2, persistent=True)


def addon(module):
    """A module of the installed extension."""
    return importlib.import_module(f"bl_ext.user_default.stagecheck.{module}")


def window():
    return bpy.context.window_manager.windows[0]


def view():
    return next(area for area in window().screen.areas if area.type == "VIEW_3D")


def region(kind):
    return next(each for each in view().regions if each.type == kind)


def in_view(kind="WINDOW"):
    return bpy.context.temp_override(window=window(), area=view(), region=region(kind))


def pause(ticks=3):
    for _ in range(ticks):
        yield


def until(condition, seconds=240, then=3):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, f"Waited {seconds} s in vain"
        yield
    yield from pause(then)


def move(x, y):
    window().event_simulate("MOUSEMOVE", "NOTHING", x=x, y=y)
    yield


def tap(key, x=None, y=None, **modifiers):
    x, y = x or view().x + 200, y or view().y + 200
    yield from move(x, y)
    for value in ("PRESS", "RELEASE"):
        window().event_simulate(key, value, x=x, y=y, **modifiers)
        yield
    yield from pause()


def write(text):
    for letter in text:
        window().event_simulate("A", "PRESS", unicode=letter)
        window().event_simulate("A", "RELEASE")
    yield from pause()


def open_tab():
    view().spaces.active.show_region_ui = True
    yield from until(lambda: region("UI").width > 1 and region("UI").active_panel_category != "UNSUPPORTED")
    region("UI").active_panel_category = "Stagecheck"
    view().tag_redraw()
    yield from pause(5)


def find(*words, across=0.3):
    """The place of the sidebar's first enabled button whose Python command has all these words."""
    sidebar = region("UI")
    x, seen = sidebar.x + int(sidebar.width * across), {}

    def is_at(y, ticks):
        yield from move(x, y)
        yield from pause(ticks)
        with in_view("UI"):
            if not bpy.ops.ui.copy_python_command_button.poll():
                return False
            bpy.ops.ui.copy_python_command_button()
        seen[command := bpy.context.window_manager.clipboard] = None
        return all(word in command for word in words)

    for y in (*_found_at.get(words, ()), *range(sidebar.y + sidebar.height - 30, sidebar.y, -_ROW)):
        # While work runs, the highlight can lag a row behind the mouse: look again, slowly.
        for place in (y, y + _ROW) if (yield from is_at(y, 0)) else ():
            if (yield from is_at(place, 2)):
                above, below = (yield from is_at(place + _EDGE, 1)), (yield from is_at(place - _EDGE, 1))
                _found_at[words] = [place + _EDGE * (above - below)]
                return x, _found_at[words][0]
    raise AssertionError(f"No button has {words}. There are: {[*seen]}")


def press(*words, across=0.3):
    yield from tap("LEFTMOUSE", *(yield from find(*words, across=across)))


def photograph(name, kind=None, part=None):
    """Keep the 3D view, one of its regions or another `part` of the window, as the X server shows it."""
    yield from move(view().x + 200, view().y + 200)
    view().tag_redraw()
    yield from pause(5)
    desk, part = Path(os.environ["STAGECHECK_DESK"]), part or (region(kind) if kind else view())
    dump = (desk / "Xvfb_screen0").read_bytes()
    width, height = struct.unpack_from(">II", dump, 16)
    screen = np.frombuffer(dump[-4 * width * height :], np.uint8).reshape(height, width, 4)[::-1, :, 2::-1]
    np.save(desk / f"{name}.npy", screen[part.y : part.y + part.height, part.x : part.x + part.width][::-1])
