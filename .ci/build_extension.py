"""Build the extension's zips, one for each platform and Python, with the wheels that Blender lacks."""

import argparse
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import bpy
import tomlkit
from packaging.markers import Marker

ROOT = Path(__file__).resolve().parents[1]
WHEELS = ROOT / "wheels"

# Blender brings NumPy and zstandard itself. Blender 5 also brings cattrs and attrs, for its own downloads.
# A wheel of ours would take the place of its copy, so those two go only to Blender 4.5.
PACKAGES = ("cffi", "psutil", "pycparser", "pyloudnorm", "scipy", "soundfile", "tomlkit", "typing-extensions")


class Edition(NamedTuple):
    """The Blenders that have one Python: from `first` up to, but not including, `until`."""

    name: str
    packages: tuple[str, ...]
    first: str
    until: str | None = None


EDITIONS = {
    "3.11": Edition("blender4.5", (*PACKAGES, "attrs", "cattrs"), "4.5.0", "5.1.0"),
    "3.13": Edition("blender5.2", PACKAGES, "5.1.0"),
    "3.14": Edition("blender5.2-python3.14", PACKAGES, "5.1.0"),  # as Linux distributions build it
}

# For each of Blender's platforms: its Pythons, and pip's tags for it. There is no Blender 5 for Intel Macs.
PLATFORMS = {
    "linux-x64": (("3.11", "3.13", "3.14"), ("manylinux_2_28_x86_64", "manylinux2014_x86_64")),
    "windows-x64": (("3.11", "3.13"), ("win_amd64",)),
    "macos-arm64": (("3.11", "3.13"), ("macosx_12_0_arm64",)),
    "macos-x64": (("3.11",), ("macosx_11_0_x86_64",)),
}
MOST_BYTES = 100 * 10**6  # of one zip


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev build", description=__doc__)
    parser.add_argument("--platform", action="append", choices=PLATFORMS, help="only this one; may be repeated")
    parser.add_argument("--python", action="append", choices=EDITIONS, help="only this one; may be repeated")
    parser.add_argument("-o", "--output", type=Path, default=ROOT / "dist", metavar="DIR", help="default: dist")
    arguments = parser.parse_args()
    arguments.output.mkdir(parents=True, exist_ok=True)
    for platform in arguments.platform or PLATFORMS:
        for python in PLATFORMS[platform][0]:
            if python in (arguments.python or EDITIONS):
                archive = build(platform, python, arguments.output.resolve())
                print(f"{archive}  {archive.stat().st_size / 1e6:.0f} MB")
                if archive.stat().st_size >= MOST_BYTES:
                    sys.exit(f"That zip must stay under {MOST_BYTES / 1e6:.0f} MB.")


def build(platform: str, python: str, output: Path) -> Path:
    """The repository's manifest names no platform and no wheels. The zip's copy gets them here."""
    manifest, edition = tomlkit.parse((ROOT / "blender_manifest.toml").read_text(encoding="utf-8")), EDITIONS[python]
    archive = output / f"stagecheck-{manifest['version']}-{platform}-{edition.name}.zip"
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder)
        for entry in (*ROOT.glob("*.py"), ROOT / "LICENSE", ROOT / "README.md"):
            shutil.copy(entry, source)
        for package in ROOT.glob("*/__init__.py"):
            shutil.copytree(package.parent, source / package.parent.name, ignore=shutil.ignore_patterns("__pycache__"))
        (source / "wheels").mkdir()
        for wheel in wheels_for(platform, python):
            shutil.copy(wheel, source / "wheels")
        wheels = sorted(f"./wheels/{wheel.name}" for wheel in (source / "wheels").iterdir())
        manifest.update(platforms=[platform], wheels=wheels, blender_version_min=edition.first)
        if edition.until:
            manifest["blender_version_max"] = edition.until
        (source / "blender_manifest.toml").write_text(manifest.as_string(), encoding="utf-8")
        blender_extension("build", "--source-dir", source, "--output-filepath", archive)
    blender_extension("validate", archive)
    return archive


def wheels_for(platform: str, python: str) -> list[Path]:
    """Downloaded once, and checked against the lock's hashes."""
    folder, requirements = WHEELS / f"{platform}-{python}", locked(python)
    done = folder / "requirements.txt"
    if not done.exists() or done.read_text(encoding="utf-8") != requirements:
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        (wanted := folder / "wanted.txt").write_text(requirements, encoding="utf-8")
        options = ["--quiet", "--no-deps", "--only-binary=:all:", "--require-hashes", f"--python-version={python}"]
        options += [f"--platform={tag}" for tag in PLATFORMS[platform][1]]
        options += [f"--dest={folder}", f"--requirement={wanted}"]
        subprocess.run([sys.executable, "-m", "pip", "download", *options], check=True)
        wanted.rename(done)
    return list(folder.glob("*.whl"))


def locked(python: str) -> str:
    """The lock's lines for our packages under that Python. pip would read their markers as this Python's."""
    environment = {"python_version": python, "python_full_version": f"{python}.0"}
    lock = (ROOT / "requirements.lock").read_text(encoding="utf-8").replace("\\\n", "")
    entries = re.findall(r"^([\w-]+)(==\S+)\s*(?:;(.*?))?\s*(--hash.*)$", lock, re.MULTILINE)
    return "".join(
        f"{name}{version} {hashes}\n"
        for name, version, marker, hashes in entries
        if name in EDITIONS[python].packages and (not marker or Marker(marker).evaluate(environment))
    )


def blender_extension(*arguments: object) -> None:
    """What `blender --command extension` runs."""
    tool = Path(bpy.utils.system_resource("SCRIPTS"), "addons_core", "bl_pkg", "cli", "blender_ext.py")
    result = subprocess.run([sys.executable, tool, *map(str, arguments)], capture_output=True, text=True, check=False)
    if result.returncode:
        sys.exit(result.stdout + result.stderr)


if __name__ == "__main__":
    main()
