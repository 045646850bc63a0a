"""Files that Finder and Explorer leave in folders they show or copy. They belong to no cache, sequence or shot."""

_NAMES = frozenset({".ds_store", "thumbs.db", "desktop.ini"})


def is_litter(name: str) -> bool:
    """Whether the file called `name` is one. macOS writes `._NAME` beside each file on a disk that is not its own."""
    return name.startswith("._") or name.casefold() in _NAMES
