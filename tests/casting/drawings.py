"""Figures of different build, drawn by code at 512 x 768."""

from PIL import Image, ImageDraw

INK = "#26202b"
SCALE = 3
PORTER_COLOURS = ("#e9b48c", "#3f8f6b", "#27406f", "#7a431f", "#d4403a", "#e7bd3f")


class Pen:
    """Draws inked shapes about the middle of the page; x is measured from that middle."""

    def __init__(self, paper):
        self.page = Image.new("RGBA", (512 * SCALE, 768 * SCALE), paper)
        self.draw = ImageDraw.Draw(self.page)

    def at(self, points):
        return [((256 + x) * SCALE, y * SCALE) for x, y in points]

    def oval(self, x, y, across, down, colour, ink=2):
        self.draw.ellipse(self.at([(x - across, y - down), (x + across, y + down)]), colour, INK, ink * SCALE)

    def shape(self, points, colour):
        self.draw.polygon(self.at(points), colour, INK, 2 * SCALE)

    def box(self, x, y, across, down, colour, corner=8):
        corners = self.at([(x - across, y - down), (x + across, y + down)])
        self.draw.rounded_rectangle(corners, corner * SCALE, colour, INK, 2 * SCALE)

    def limb(self, points, width, colour, ink=2):
        for size, paint in ((width + 2 * ink, INK), (width, colour)):
            self.draw.line(self.at(points), paint, size * SCALE, joint="curve")
            for x, y in (points[0], points[-1]):
                self.oval(x, y, size / 2, size / 2, paint, ink=0)

    def face(self, y, apart, iris):
        for side in (-1, 1):
            self.oval(side * apart, y, 11, 12, "white")
            self.oval(side * apart, y + 1, 6, 7, iris, ink=0)
        self.limb([(-13, y + 32), (0, y + 37), (13, y + 32)], 4, "#a33a3a", ink=0)

    def done(self):
        return self.page.resize((512, 768), Image.Resampling.LANCZOS)


def sailor():
    """Arms lowered, trousers, on white paper."""
    pen, skin = Pen("white"), "#e9b48c"
    for s in (-1, 1):
        pen.limb([(s * 32, 410), (s * 46, 550), (s * 52, 690)], 50, "#27406f")
        pen.oval(s * 58, 718, 36, 22, "#5b3623")
        pen.limb([(s * 128, 310), (s * 172, 385)], 28, skin)
        pen.oval(s * 184, 408, 21, 28, skin)
        pen.limb([(s * 58, 215), (s * 124, 305)], 40, "#d4403a")
    pen.limb([(0, 150), (0, 200)], 36, skin)
    pen.box(0, 295, 66, 105, "#d4403a", corner=24)
    for y in range(235, 380, 36):
        pen.limb([(-56, y), (56, y)], 12, "#f6efe0", ink=0)
    pen.box(0, 398, 64, 11, "#5b3623", corner=3)
    pen.box(0, 398, 12, 11, "#e7bd3f", corner=2)
    pen.oval(0, 92, 60, 56, "#7a431f")
    pen.oval(0, 116, 52, 54, skin)
    pen.face(108, 22, "#2b5d8c")
    return pen.done()


def porter(eyes=True, line_art=False):
    """One hand on a hip and one arm at the side, with a cap, a badge and lapels."""
    skin, coat, legs, hair, cap, badge = ["white"] * 6 if line_art else PORTER_COLOURS
    pen = Pen("white" if line_art else (0, 0, 0, 0))
    for s in (-1, 1):
        pen.limb([(s * 34, 420), (s * 40, 560), (s * 44, 690)], 54, legs)
        pen.oval(s * 52, 722, 36, 22, hair)
    pen.limb([(0, 150), (0, 200)], 34, skin)
    pen.box(0, 310, 70, 120, coat, corner=24)
    pen.shape([(-26, 191), (26, 191), (0, 290)], "white")
    pen.box(-34, 262, 10, 12, badge, corner=2)
    pen.limb([(68, 215), (148, 305), (92, 378)], 36, coat)
    pen.oval(72, 398, 20, 22, skin)
    pen.limb([(-76, 216), (-86, 325), (-86, 420)], 36, coat)
    pen.oval(-84, 452, 18, 26, skin)
    pen.oval(0, 108, 64, 58, hair)
    pen.oval(0, 118, 48, 54, skin)
    pen.box(0, 56, 62, 20, cap, corner=14)
    if eyes:
        pen.face(112, 21, "#2b5d8c")
    return pen.done()


def witch():
    """Arms straight out, a skirt and a wide hat, on transparency."""
    pen, skin = Pen((0, 0, 0, 0)), "#a9cf7d"
    for s in (-1, 1):
        pen.limb([(s * 34, 560), (s * 38, 710)], 28, "#ee8f2b")
        pen.oval(s * 44, 728, 30, 20, "#3a2f45")
        pen.oval(s * 218, 296, 26, 16, skin)
        pen.limb([(s * 40, 292), (s * 186, 296)], 32, "#6a3d9a")
    pen.limb([(0, 230), (0, 280)], 28, skin)
    pen.shape([(-50, 272), (50, 272), (38, 410), (104, 590), (-104, 590), (-38, 410)], "#6a3d9a")
    pen.box(0, 408, 40, 10, "#ee8f2b", corner=3)
    pen.shape([(-26, 430), (26, 430), (50, 550), (-50, 550)], "#e9dff2")
    pen.oval(0, 178, 62, 50, "#c4452c")
    pen.oval(0, 196, 48, 52, skin)
    pen.face(190, 20, "#4a2a12")
    pen.shape([(-50, 136), (8, 20), (50, 136)], "#3a2f45")
    pen.oval(0, 140, 92, 16, "#3a2f45")
    return pen.done()


def robot():
    """A large head, short legs and one raised hand, on blue paper."""
    pen, steel = Pen("#cfe3f2"), "#7d8794"
    for s, elbow, hand in ((-1, (-165, 400), (-195, 480)), (1, (175, 370), (205, 280))):
        pen.limb([(s * 46, 530), (s * 56, 690)], 38, steel)
        pen.oval(s * 51, 615, 25, 20, "#e2a72e")
        pen.box(s * 62, 712, 44, 24, "#c9532f", corner=16)
        pen.limb([(s * 80, 345), elbow, hand], 30, steel)
        pen.oval(*hand, 27, 29, "#c9532f")
    pen.limb([(0, 250), (0, 320)], 44, steel)
    pen.box(0, 425, 88, 118, "#e2a72e", corner=30)
    pen.box(0, 400, 52, 42, "#2c6e6a")
    for x, colour in ((-34, "#c9532f"), (0, "#f4f0e4"), (34, "#2c6e6a")):
        pen.oval(x, 485, 11, 11, colour)
    pen.limb([(0, 50), (0, 110)], 10, steel)
    pen.oval(0, 44, 15, 15, "#c9532f")
    pen.box(0, 185, 104, 86, "#e2a72e", corner=36)
    for s in (-1, 1):
        pen.oval(s * 42, 172, 24, 24, "#f4f0e4")
        pen.oval(s * 42, 172, 13, 13, "#173b4d")
    pen.box(0, 232, 36, 8, "#2c6e6a", corner=4)
    return pen.done()


DRAWINGS = {"sailor": sailor, "witch": witch, "robot": robot}
