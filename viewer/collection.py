"""Exports a page that links to many games, with those games and the viewer in the same file.

Each board's payload is gzipped, and the browser unpacks only the one that is opened.
"""

import gzip
from base64 import b64encode
from collections.abc import Iterable, Mapping, Sequence
from html import escape

import msgspec

from matches.replay import Replay
from matches.review import Review
from viewer.cards import build_sprite
from viewer.export import STATIC_DIR, render_page
from viewer.payload import build_fields

BODY_TEMPLATE = """\
<main class="c-list">{body}</main>
<main class="c-game" hidden>
<h1><a href="?">← Back</a> <span></span></h1>
<div class="viewer"></div>
</main>
{sprite}
{boards}"""


class Collection:
    def __init__(self) -> None:
        self._boards: list[str] = []
        self._queries: dict[str, str] = {}

    def add_board(self, replays: Mapping[str, Replay], reviews: Mapping[str, Review]) -> None:
        """Add tables of one board, and any reviews of them. Both are given by file name."""
        number = len(self._boards)
        # A file's name may have bytes that are not text.
        files = [file.encode(errors="replace").decode() for file in replays]
        by_table = {each.table: reviews[file] for file, each in replays.items() if file in reviews}
        fields = build_fields([*replays.values()], reviews=by_table)
        payload = msgspec.json.encode(fields | {"files": files})
        packed = b64encode(gzip.compress(payload, compresslevel=6, mtime=0)).decode()
        self._boards.append(f'<script type="text/plain" id="board-{number}">{packed}</script>\n')
        for file, replay in replays.items():
            self._queries[file] = f"?item={number}&table={replay.table}"

    def get_url(self, file: str, fragment: str = "") -> str:
        """Return the link to a game, escaped for an HTML attribute."""
        return escape(self._queries[file] + (f"#{fragment}" if fragment else ""))

    def export(self, title: str, body: str) -> str:
        html = BODY_TEMPLATE.format(body=body, sprite=build_sprite(), boards="".join(self._boards))
        script = (STATIC_DIR / "collection/collection.js").read_text("utf-8")
        return render_page(title, html, script, ["collection/collection.css"])


def render_table(css_class: str, label: str, headings: Sequence[str], rows: Iterable[str]) -> str:
    """Return a table that scrolls sideways on a narrow screen. The rows are HTML."""
    head = "".join(f'<th scope="col">{heading}</th>' for heading in headings)
    return (
        f'<div class="c-scroll" tabindex="0" role="group" aria-label="{label}">'
        f'<table class="{css_class}"><thead><tr>{head}</tr></thead>'
        f"<tbody>{''.join(rows)}</tbody></table></div>"
    )
