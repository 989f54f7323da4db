"""Converts the guides and the manual from Markdown to HTML, with links that work on the site."""

import posixpath
import re
from functools import cache
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from django.urls import reverse
from markdown_it import MarkdownIt
from markdown_it.token import Token

from arena.pages.package_files import DOCS_DIR, PACKAGED_DOCS, list_package_files

GUIDES_DIR = Path(__file__).with_name("guides")
# The site replaces this with its own URL, so that users can copy a guide's commands unchanged.
PLACEHOLDER_URL = "https://arena.example"
# Where the two folders are in the repository. Their pages' relative links start there.
_GUIDES_PATH, _DOCS_PATH = "platform/arena/pages/guides", "docs"


class Guide(NamedTuple):
    title: str
    # The anchor and the text of each second-level heading.
    sections: list[tuple[str, str]]
    html: str


def load_guides() -> dict[str, Guide]:
    """Return every guide by its slug, which is its file name without the extension."""
    return {file.stem: _parse_page(file, _GUIDES_PATH) for file in sorted(GUIDES_DIR.glob("*.md"))}


def load_manual() -> dict[str, Guide]:
    """Return every page of docs/ by its slug."""
    return {file.stem: _parse_page(file, _DOCS_PATH) for file in sorted(DOCS_DIR.glob("*.md"))}


@cache
def _parse_page(file: Path, folder: str) -> Guide:
    parser = MarkdownIt("commonmark", {"html": False}).enable("table")
    # The first three tokens are the title's opening tag, text and closing tag.
    _, title, _, *tokens = parser.parse(file.read_text(encoding="utf-8"))
    sections = []
    anchors: list[str] = []
    for index, token in enumerate(tokens):
        if token.type == "heading_open":
            heading = _get_text(tokens[index + 1])
            # This is how GitHub makes anchors, so that one link works there and here.
            anchors.append(anchor := re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-"))
            if repeats := anchors.count(anchor) - 1:
                anchor += f"-{repeats}"
            token.attrSet("id", anchor)
            if token.tag == "h2":
                sections.append((anchor, heading))
        # Column alignment is rendered as an inline style, which the content security policy blocks.
        token.attrs.pop("style", None)
        _rewrite_links(token.children or [], folder)
    html = parser.renderer.render(tokens, parser.options, {})
    # Code blocks and tables can scroll sideways, so keyboard users must be able to focus them.
    html = html.replace("<pre>", '<pre tabindex="0">')
    html = html.replace("<table>", '<div class="wide" tabindex="0"><table>')
    return Guide(_get_text(title), sections, html.replace("</table>", "</table></div>"))


def _get_text(inline: Token) -> str:
    return "".join(part.content for part in inline.children or [])


def _rewrite_links(tokens: list[Token], folder: str) -> None:
    """Point relative links at the site. One to a file that the site lacks becomes plain text."""
    for index, token in enumerate(tokens):
        attribute = {"link_open": "href", "image": "src"}.get(token.type)
        if attribute is None:
            continue
        target = urlsplit(str(token.attrs[attribute]))
        if target.scheme or not target.path:
            continue
        if url := _find_url(posixpath.normpath(f"{folder}/{target.path}")):
            token.attrSet(attribute, f"{url}#{target.fragment}".removesuffix("#"))
        elif token.type == "link_open":
            closing = next(each for each in tokens[index:] if each.type == "link_close")
            token.hidden = closing.hidden = True


def _find_url(path: str) -> str | None:
    """Return the URL for a path in the repository, if the site serves that file."""
    folder, name = posixpath.split(path)
    if name.endswith(".md") and folder in (_GUIDES_PATH, _DOCS_PATH):
        view = "pages:guide" if folder == _GUIDES_PATH else "pages:manual-page"
        return reverse(view, args=[name.removesuffix(".md")])
    packaged = re.sub(f"^{_DOCS_PATH}/", f"{PACKAGED_DOCS}/", path).removeprefix("platform/")
    if packaged in list_package_files():
        return reverse("pages:manual-file", args=[packaged])
    return None
