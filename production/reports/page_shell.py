"""What every HTML page of ours shares. A page loads nothing but the pictures beside it, and runs no script but ours."""

import hashlib
from base64 import b64encode
from collections.abc import Iterable
from html import escape

_STYLE = """
:root { color-scheme: light dark; --refused: #c62f25; --warning: #a86a00; --passed: #24803a; --line: #8884; }
@media (prefers-color-scheme: dark) { :root { --refused: #ff7b72; --warning: #e3b341; --passed: #56d364; } }
body { font: 15px/1.45 system-ui, sans-serif; max-width: 68em; margin: 2em auto; padding: 0 1em; }
body { overflow-wrap: anywhere; } h1, h3 { margin: 0; } p { margin: .4em 0; } small, figcaption { opacity: .75; }
.refused, .error { --own: var(--refused); } .warning { --own: var(--warning); } .passed { --own: var(--passed); }
h1, .status { color: var(--own); } .status { font-weight: 600; } table { border-collapse: collapse; width: 100%; }
td, th { border-bottom: 1px solid var(--line); padding: .3em .6em; text-align: left; vertical-align: top; }
"""


def page(
    title: str, parts: Iterable[str], *, style: str = "", head: str = "", pictures: str = "data:", script: str = ""
) -> str:
    """`title` is text, and `parts` are HTML. `pictures` says where the browser may take them from.

    `script` is for a page with a film in it.
    """
    policy = f"default-src 'none'; style-src 'unsafe-inline'; img-src {pictures}"
    if script:
        policy += (
            f"; media-src data:; script-src 'sha256-{b64encode(hashlib.sha256(script.encode()).digest()).decode()}'"
        )
        parts = [*parts, f"<script>{script}</script>"]
    opening = (
        f'<!doctype html><html lang="en"><meta charset="utf-8">{head}<title>{escape(title)}</title>',
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">',
        f'<meta name="viewport" content="width=device-width, initial-scale=1"><style>{_STYLE}{style}</style>',
    )
    return "\n".join([*opening, *filter(None, parts), "</html>\n"])


def table(columns: Iterable[str], rows: Iterable[str]) -> str:
    return "\n".join([f"<table><tr>{''.join(f'<th>{column}</th>' for column in columns)}</tr>", *rows, "</table>"])


def cells(texts: Iterable[str]) -> str:
    return "".join(f"<td>{escape(text)}</td>" for text in texts)
