"""The manual's example, as it is printed."""

from pathlib import Path

import pytest
import stages

import stagecheck
from stagecheck.core.limits import Limits

PAGE = Path(__file__).parents[2] / "docs" / "tools" / "own-check.md"


@pytest.fixture
def own_check():
    example = {}
    exec(PAGE.read_text(encoding="utf-8").split("```python")[1].split("```")[0], example)
    stagecheck.register_check(example["CHECK"])
    yield
    stagecheck.unregister_check(example["CHECK"])


def test_the_manuals_check_refuses_a_sinking_prop_and_takes_a_limit(own_check):
    stages.new_scene()
    stages.move(stages.block("Crate"), -0.2, 2, 12, index=2)

    finding = stages.judged("below_stage")["Crate"]

    assert (finding.status, finding.frame, finding.measured) == ("refused", 12, pytest.approx(250, abs=0.01))
    assert stages.judged("below_stage", Limits({"below_stage": 300}))["Crate"].status == "passed"
