"""Build the extension's zips, one for each platform, with the wheels that Blender lacks. `./dev build` runs this."""

import argparse
import json
import re
import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

import bpy
from packaging.markers import Marker

ROOT = Path(__file__).resolve().parents[1]
WHEELS = ROOT / "wheels"

# Blender brings NumPy and zstandard itself. Blender 5 also brings cattrs and what that needs, for its own downloads.
# A wheel of ours would take the place of its copy, so those go only to Blender 4.5.
PACKAGES = ("cffi", "psutil", "pycparser", "pyloudnorm", "scipy", "soundfile", "tomlkit", "typing-extensions")
PACKAGES_FOR_4_5 = ("attrs", "cattrs")

# For each of Blender's platforms: its Pythons, and pip's tags for it. Blender 4.5 has Python 3.11, and 5.2 has 3.13.
# Linux distributions build 5.2 with their own 3.14. There is no Blender 5 for Intel Macs.
PLATFORMS = {
    "linux-x64": (("3.11", "3.13", "3.14"), ("manylinux_2_28_x86_64", "manylinux2014_x86_64")),
    "windows-x64": (("3.11", "3.13"), ("win_amd64",)),
    "macos-arm64": (("3.11", "3.13"), ("macosx_12_0_arm64",)),
    "macos-x64": (("3.11",), ("macosx_11_0_x86_64",)),
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev build", description=__doc__)
    parser.add_argument("--platform", action="append", choices=PLATFORMS, help="only this one; may be repeated")
    parser.add_argument("-o", "--output", type=Path, default=ROOT / "dist", metavar="DIR", help="default: dist")
    arguments = parser.parse_args()
    arguments.output.mkdir(parents=True, exist_ok=True)
    for platform in arguments.platform or PLATFORMS:
        archive = build(platform, arguments.output.resolve())
        print(f"{archive}  {archive.stat().st_size / 1e6:.0f} MB")


def build(platform: str, output: Path) -> Path:
    """The repository's manifest lists no wheels, so that a clone is an add-on too. The zip's copy gets them here."""
    manifest = (ROOT / "blender_manifest.toml").read_text(encoding="utf-8")
    archive = output / f"stagecheck-{tomllib.loads(manifest)['version']}-{platform}.zip"
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder)
        for entry in (*ROOT.glob("*.py"), ROOT / "LICENSE", ROOT / "README.md"):
            shutil.copy(entry, source)
        for package in ROOT.glob("*/__init__.py"):
            shutil.copytree(package.parent, source / package.parent.name, ignore=shutil.ignore_patterns("__pycache__"))
        (source / "wheels").mkdir()
        for wheel in wheels_for(platform):
            shutil.copy(wheel, source / "wheels")
        wheels = sorted(f"./wheels/{wheel.name}" for wheel in (source / "wheels").iterdir())
        own = f"platforms = {json.dumps([platform])}\nwheels = {json.dumps(wheels, indent=4)}\n"
        (source / "blender_manifest.toml").write_text(manifest.replace("\n[", f"{own}\n[", 1), encoding="utf-8")
        blender_extension("build", "--source-dir", source, "--output-filepath", archive)
    blender_extension("validate", archive)
    return archive


def wheels_for(platform: str) -> list[Path]:
    """Downloaded once, and checked against the lock's hashes."""
    pythons, tags = PLATFORMS[platform]
    wheels = []
    for python in pythons:
        folder, requirements = WHEELS / f"{platform}-{python}", locked(python)
        done = folder / "requirements.txt"
        if not done.exists() or done.read_text(encoding="utf-8") != requirements:
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir(parents=True)
            (wanted := folder / "wanted.txt").write_text(requirements, encoding="utf-8")
            options = ["--quiet", "--no-deps", "--only-binary=:all:", "--require-hashes", f"--python-version={python}"]
            options += [*(f"--platform={tag}" for tag in tags), f"--dest={folder}", f"--requirement={wanted}"]
            subprocess.run([sys.executable, "-m", "pip", "download", *options], check=True)
            wanted.rename(done)
        wheels += folder.glob("*.whl")
    return wheels


def locked(python: str) -> str:
    """The lock's lines for our packages under that Python. pip would read their markers as this Python's."""
    environment = {"python_version": python, "python_full_version": f"{python}.0"}
    lock = (ROOT / "requirements.lock").read_text(encoding="utf-8").replace("\\\n", "")
    entries = re.findall(r"^([\w-]+)(==\S+)\s*(?:;(.*?))?\s*(--hash.*)$", lock, re.MULTILINE)
    packages = PACKAGES + PACKAGES_FOR_4_5 if python == "3.11" else PACKAGES
    return "".join(
        f"{name}{version} {hashes}\n"
        for name, version, marker, hashes in entries
        if name in packages and (not marker or Marker(marker).evaluate(environment))
    )


def blender_extension(*arguments: object) -> None:
    """What `blender --command extension` runs."""
    tool = Path(bpy.utils.system_resource("SCRIPTS"), "addons_core", "bl_pkg", "cli", "blender_ext.py")
    result = subprocess.run([sys.executable, tool, *map(str, arguments)], capture_output=True, text=True, check=False)
    if result.returncode:
        sys.exit(result.stdout + result.stderr)


if __name__ == "__main__":
    main()
