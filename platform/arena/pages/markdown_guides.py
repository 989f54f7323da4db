"""Converts each Markdown file in guides/ to HTML, with a list of its sections."""

from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from django.utils.text import slugify
from markdown_it import MarkdownIt

GUIDES_DIR = Path(__file__).with_name("guides")
# The site replaces this with its own URL, so that users can copy a guide's commands unchanged.
PLACEHOLDER_URL = "https://arena.example"


class Guide(NamedTuple):
    title: str
    # The anchor and the text of each second-level heading.
    sections: list[tuple[str, str]]
    html: str


def load_guides() -> dict[str, Guide]:
    """Return every guide by its slug, which is its file name without the extension."""
    return {file.stem: _parse_guide(file) for file in sorted(GUIDES_DIR.glob("*.md"))}


@lru_cache
def _parse_guide(file: Path) -> Guide:
    parser = MarkdownIt("commonmark", {"html": False}).enable("table")
    # The first three tokens are the title's opening tag, text and closing tag.
    _, title, _, *tokens = parser.parse(file.read_text(encoding="utf-8"))
    sections = []
    for index, token in enumerate(tokens):
        if token.type == "heading_open" and token.tag == "h2":
            heading = "".join(part.content for part in tokens[index + 1].children or [])
            sections.append((slugify(heading), heading))
            token.attrSet("id", slugify(heading))
        # Column alignment is rendered as an inline style, which the content security policy blocks.
        token.attrs.pop("style", None)
    html = parser.renderer.render(tokens, parser.options, {})
    # A code block can scroll sideways, so keyboard users must be able to focus it.
    return Guide(title.content, sections, html.replace("<pre>", '<pre tabindex="0">'))
