"""Our readings beside ffmpeg's ebur128, for any sound files: `python tests/benchmarks/loudness_agreement.py FILE...`.

It exits 1 if one differs by more than 0.1 LU or 0.3 dBTP.
"""

import math
import re
import subprocess
import sys
from pathlib import Path

from stagecheck import finish
from stagecheck.production.sound.measuring import measure_sound


def by_ffmpeg(path):
    """Integrated loudness and true peak, from the filter's metadata, which has more digits than its summary."""
    meter = "ebur128=peak=true:metadata=1:framelog=verbose,ametadata=print:file=-"
    command = ["ffmpeg", "-nostdin", "-nostats", "-i", path, "-vn", "-af", meter, "-f", "null", "-"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    lufs = float(re.findall(r"r128\.I=(\S+)", done.stdout)[-1])
    return lufs, float(re.findall(r"Peak:\s+(\S+)", done.stderr)[-1])


def main(paths):
    differences = []
    for path in paths:
        sound = finish(measure_sound(path))
        if sound.result != "measured":
            print(f"{path.name}: {sound.result.value}")
            continue
        lufs, dbtp = by_ffmpeg(path)
        differences.append((sound.figures.integrated_lufs - lufs, sound.figures.true_peak_dbtp - dbtp))
        print(f"{path.name}: {differences[-1][0]:+.3f} LU, {differences[-1][1]:+.2f} dBTP")
    worst_lu, worst_db = (max(map(math.fabs, column)) for column in zip(*differences, strict=True))
    print(f"{len(differences)} files; the largest differences are {worst_lu:.3f} LU and {worst_db:.2f} dBTP")
    return int(worst_lu > 0.1 or worst_db > 0.3)


if __name__ == "__main__":
    sys.exit(main([Path(name) for name in sys.argv[1:]]))
