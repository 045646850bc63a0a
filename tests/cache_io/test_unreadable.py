import os
import subprocess
import sys

import pytest
from stages import baked_curtain


@pytest.mark.posix
@pytest.mark.parametrize("pattern", ["blendcache_shot/*_000005_*", "blendcache_shot"])
def test_a_cache_that_cannot_be_read_is_bad_input(tmp_path, pattern):
    shot = baked_curtain(tmp_path / "shot.blend")
    (locked := next(tmp_path.glob(pattern))).chmod(0)
    like_a_user = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] if os.geteuid() == 0 else []
    command = [*like_a_user, sys.executable, "-m", "stagecheck", "validate", shot]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)
    locked.chmod(0o700)
    assert done.returncode == 2, done.stderr
    assert f"{locked} cannot be read" in done.stderr
