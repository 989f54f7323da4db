"""Saves the HTML pages that commands make from replays."""

from collections.abc import Iterable
from pathlib import Path

from matches.replay.files import REPLAY_SUFFIXES
from spar.errors import UsageError


def check_page_path(page: Path, inputs: Iterable[Path]) -> None:
    is_replay = page.name.lower().endswith(REPLAY_SUFFIXES)
    if page.exists() and (is_replay or any(page.samefile(path) for path in inputs)):
        raise UsageError(f"The page would overwrite {page}. Choose another --output.")


def write_page(page: Path, html: str) -> None:
    page.parent.mkdir(parents=True, exist_ok=True)
    # A file's name in the page may have bytes that are not text.
    page.write_text(html, "utf-8", errors="replace", newline="\n")
