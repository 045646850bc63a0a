"""`HEAD`: one line, which names the accepted version."""

from contextlib import suppress
from pathlib import Path

from ...core.files import decode, flush, patiently, write_atomically

FILE = "HEAD"
_BYTES = 200


def read_head(store: Path) -> str | None:
    """It may have been written by hand: in quotes, with a byte order mark, or by PowerShell in UTF-16."""
    if (store / FILE).is_dir():
        return ""
    try:
        with patiently(lambda: (store / FILE).open("rb")) as file:
            content = file.read(_BYTES)
    except (FileNotFoundError, NotADirectoryError):
        return None
    return decode(content, errors="replace").strip(' \u00a0\t\r\n"')


def write_head(store: Path, version: str) -> None:
    head, line = store / FILE, f"{version}\n"
    with suppress(PermissionError):
        return write_atomically(head, line)
    with head.open("r+b") as file:  # Windows replaces no open file, but most readers let it be written
        file.write(line.encode())
        file.truncate()
    flush(head)
