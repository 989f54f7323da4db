"""The viewer and a game as one HTML file, which needs no server and no network."""

import hashlib
import json
import re
from base64 import b64encode
from collections.abc import Sequence
from html import escape
from pathlib import Path

from matches.replay import Replay
from viewer import formatting
from viewer.payload import build_payload

STATIC = Path(__file__).with_name("static")
STYLE_SHEETS = ("viewer/viewer.css", "viewer/table.css", "viewer/panels.css")

PAGE = """\
<!doctype html>
<html lang="en-GB">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<title>{title} · Spar</title>
<style>{style}</style>
<script type="importmap">{modules}</script>
<script type="module">{start}</script>
</head>
<body class="v-page">
<main>
<h1>{title}</h1>
<div class="viewer"><noscript>The viewer needs JavaScript.</noscript></div>
</main>
<script type="application/json" id="payload">{story}</script>
</body>
</html>
"""


def export_html(replays: Sequence[Replay]) -> str:
    """The first replay is the game. Any others are its board's other tables."""
    game = replays[0]
    style = "".join((STATIC / name).read_text("utf-8") for name in ("tokens.css", *STYLE_SHEETS))
    modules = json.dumps({"imports": _modules()})
    start = 'import "main.js";'
    sides = formatting.format_title(formatting.get_side_names(game))
    return PAGE.format(
        policy=f"default-src 'none'; style-src {_hash(style)}; "
        f"script-src data: {_hash(modules)} {_hash(start)}",
        title=escape(f"{sides}: board {game.board}, table {game.table}"),
        style=style,
        modules=modules,
        start=start,
        # So that no name or note can end the element.
        story=build_payload(replays).decode().replace("<", "\\u003c"),
    )


def _modules() -> dict[str, str]:
    """Each module as a data URL. Those have no folder, so imports go by name through the map."""
    urls = {}
    for path in sorted((STATIC / "viewer").glob("*.js")):
        source = re.sub(rb'(?<=from ")\./', b"", path.read_bytes())
        urls[path.name] = f"data:text/javascript;base64,{b64encode(source).decode()}"
    return urls


def _hash(source: str) -> str:
    return f"'sha256-{b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
