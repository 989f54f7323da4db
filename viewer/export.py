"""Exports the viewer and a game as one HTML file, which needs no server and no network."""

import hashlib
import json
import re
from base64 import b64encode
from collections.abc import Sequence
from html import escape
from pathlib import Path

from matches.replay import Replay
from viewer import formatting
from viewer.payload import Reviews, build_payload

STATIC_DIR = Path(__file__).with_name("static")
STYLE_SHEETS = ("viewer/viewer.css", "viewer/table.css", "viewer/panels.css", "viewer/review.css")

PAGE_TEMPLATE = """\
<!doctype html>
<html lang="en-GB">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<title>{title} · Spar</title>
<style>{style}</style>
<script type="importmap">{import_map}</script>
<script type="module">{script}</script>
</head>
<body class="v-page">
{body}
</body>
</html>
"""
GAME_TEMPLATE = """\
<main>
<h1>{title}</h1>
<div class="viewer"><noscript>The viewer needs JavaScript.</noscript></div>
</main>
<script type="application/json" id="payload">{payload}</script>"""


def export_html(replays: Sequence[Replay], reviews: Reviews | None = None) -> str:
    """Return a page that shows the first replay. Any others are its board's other tables."""
    game = replays[0]
    sides = formatting.format_title(formatting.get_side_names(game))
    title = f"{sides}: board {game.board}, table {game.table}"
    # Escaping < stops a bot's name or note from closing the script element.
    payload = build_payload(replays, reviews=reviews).decode().replace("<", "\\u003c")
    body = GAME_TEMPLATE.format(title=escape(title), payload=payload)
    return render_page(title, body, 'import "main.js";')


def render_page(title: str, body: str, script: str, more_style_sheets: Sequence[str] = ()) -> str:
    """Return a page with this body and script, and with the viewer's styles and modules."""
    names = ("tokens.css", *STYLE_SHEETS, *more_style_sheets)
    style = "".join((STATIC_DIR / name).read_text("utf-8") for name in names)
    import_map = json.dumps({"imports": _encode_modules()})
    return PAGE_TEMPLATE.format(
        policy=f"default-src 'none'; style-src {_hash_for_csp(style)}; "
        f"script-src data: {_hash_for_csp(import_map)} {_hash_for_csp(script)}",
        title=escape(title),
        style=style,
        import_map=import_map,
        script=script,
        body=body,
    )


def _encode_modules() -> dict[str, str]:
    """Return each module as a data URL. Relative imports cannot work there, so they use names."""
    urls = {}
    for path in sorted((STATIC_DIR / "viewer").glob("*.js")):
        source = re.sub(rb'(?<=from ")\./', b"", path.read_bytes())
        urls[path.name] = f"data:text/javascript;base64,{b64encode(source).decode()}"
    return urls


def _hash_for_csp(source: str) -> str:
    return f"'sha256-{b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
