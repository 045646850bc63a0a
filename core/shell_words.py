"""Commands that a message suggests, written so that they can be pasted into a terminal."""

import os
import re
import shlex

_PLAIN_ON_WINDOWS = re.compile(r"[\w.:/\\-]+")
_LIVE_IN_DOUBLE_QUOTES = re.compile('[$`"\u201c-\u201e]')  # to PowerShell, which takes curly quotes for straight ones
_SINGLE_QUOTE = re.compile("['\u2018-\u201b]")


def command_line(*words: str | os.PathLike[str]) -> str:
    """The words as one line, which this system's shell splits into just these words again."""
    texts = [os.fspath(word) for word in words]
    return " ".join(map(quoted_for_windows, texts)) if os.name == "nt" else shlex.join(texts)


def quoted_for_windows(word: str) -> str:
    """Double quotes suit both cmd and PowerShell. Where the two disagree, as on `$`, PowerShell is served."""
    if _PLAIN_ON_WINDOWS.fullmatch(word):
        return word
    if _LIVE_IN_DOUBLE_QUOTES.search(word):
        return "'" + _SINGLE_QUOTE.sub(r"\g<0>\g<0>", word) + "'"
    return '"' + re.sub(r"\\+$", r"\g<0>\g<0>", word) + '"'  # a backslash before the quote would escape it
