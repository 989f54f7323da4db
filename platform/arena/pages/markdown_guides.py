"""Shows each Markdown file in guides/ as a page, with a list of its sections."""

from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.html import escape
from django.utils.safestring import mark_safe
from django.utils.text import slugify
from markdown_it import MarkdownIt

from arena.common.request_info import get_site_url

GUIDES_DIR = Path(__file__).with_name("guides")
# Stands for the arena's address, so that a guide's commands can be copied as they are.
EXAMPLE_ADDRESS = "https://arena.example"


class Guide(NamedTuple):
    title: str
    sections: list[tuple[str, str]]
    html: str


def guide(request: HttpRequest, slug: str) -> HttpResponse:
    guides = {file.stem: _read(file) for file in sorted(GUIDES_DIR.glob("*.md"))}
    shown = guides.pop(slug, None)
    if shown is None:
        raise Http404("There is no such guide.")
    html = shown.html.replace(EXAMPLE_ADDRESS, escape(get_site_url(request)))
    context = {"guide": shown, "body": mark_safe(html), "others": guides}
    return render(request, "pages/guide.html", context)


@lru_cache
def _read(file: Path) -> Guide:
    parser = MarkdownIt("commonmark", {"html": False}).enable("table")
    _, title, _, *tokens = parser.parse(file.read_text(encoding="utf-8"))
    sections = []
    for index, token in enumerate(tokens):
        if token.type == "heading_open" and token.tag == "h2":
            heading = "".join(part.content for part in tokens[index + 1].children or [])
            sections.append((slugify(heading), heading))
            token.attrSet("id", slugify(heading))
        # A table's alignment comes as a style attribute, which the content security policy bars.
        token.attrs.pop("style", None)
    html = parser.renderer.render(tokens, parser.options, {})
    # A block that scrolls has to be within the keyboard's reach.
    return Guide(title.content, sections, html.replace("<pre>", '<pre tabindex="0">'))
