"""Twelve public-domain drawings from the Open Clip Art Library, as Debian's `openclipart-png` installs them.

They were split before anything was run on them. The cast's methods were tuned on the first six only.
"""

from pathlib import Path

FOLDER = Path("/usr/share/openclipart/png")
TUNING = {
    "police": "people/woman_police_01_gerald_g_01.png",
    "dress": "people/woman_fashion_02_gerald__01.png",
    "man": "people/silhouette_male_3.png",
    "kid": "people/kid_01.png",
    "teddy": "recreation/toys/teddybear_jarno_vasamaa_.png",
    "groom": "people/groom1_jarno_vasamaa_01.png",
}
HELD_OUT = {
    "constable": "people/woman_police_02_gerald_g_01.png",
    "nurse": "people/woman_nurse_gerald_g._01.png",
    "woman": "people/silhouette_female_3.png",
    "baby": "people/baby_anthony_liekens_01.png",
    "scarecrow": "unsorted/spaventapasseri.png",
    "sketch": "unsorted/simbol_donna.png",
}
