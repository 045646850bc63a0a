"""A track's facts have one type, which its check and its probe share."""

import importlib
import math
import pkgutil
import typing

from stagecheck import checks
from stagecheck.checks.stale_bake import AUDITS, Audit, judge
from stagecheck.core.limits import Limits
from stagecheck.core.recording import Recording, RecordingWriter, Timeline, Track
from stagecheck.scene import probes


def modules_of(package):
    names = (each.name for each in pkgutil.iter_modules(package.__path__))
    return {name: importlib.import_module(f"{package.__name__}.{name}") for name in names}


def test_each_probe_builds_the_type_that_a_check_declares_for_its_track():
    values = (value for module in modules_of(checks).values() for value in vars(module).values())
    declared = {value.name: value.facts for value in values if isinstance(value, Track)}
    for name, module in modules_of(probes).items():
        assert typing.get_type_hints(module.attach)["return"] | None == probes.Probe[declared[name]] | None


def test_a_track_gives_its_type_and_a_name_gives_json(tmp_path):
    audit = Audit("Curtain", 2.5, frame=3, changed=("mass",))
    written = RecordingWriter(tmp_path, "live", Timeline(1, 1, 3, 24, 1000)).close({})
    written.note(AUDITS, [audit, Audit("Flag", math.inf)])
    for recording in (written, Recording(tmp_path)):
        assert recording.facts(AUDITS)[0] == audit
        assert [(row["mm"], row["changed"]) for row in recording.facts("audits")] == [(2.5, ["mass"]), (None, [])]
        assert [each.measured for each in judge(recording, Limits())] == [2.5, math.inf]
