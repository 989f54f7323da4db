"""Formats durations and users' Markdown for display."""

from urllib.parse import urlsplit

from django.utils.safestring import SafeString
from markdown_it import MarkdownIt

from matches.wording import pluralise


def format_duration(seconds: float) -> str:
    """Return a duration rounded to one unit: "40 seconds", "3 minutes", "1 hour"."""
    for unit, size in [("day", 86400), ("hour", 3600), ("minute", 60)]:
        if seconds >= 2 * size or seconds == size:
            return pluralise(round(seconds / size), unit)
    return pluralise(max(round(seconds), 1), "second")


class _SafeParser(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        try:
            return urlsplit(url).scheme in {"", "http", "https", "mailto"}
        except ValueError:
            return False


_parser = (
    _SafeParser("commonmark", {"html": False}).enable(["table", "strikethrough"]).disable("image")
)


def render_markdown(text: str) -> SafeString:
    """Render Markdown that a user wrote. It allows no HTML, no images and no script links."""
    tokens = _parser.parse(text)
    for token in tokens:
        if token.tag in {"h1", "h2", "h3", "h4", "h5"}:
            # The page has its own main heading.
            token.tag = f"h{int(token.tag[1]) + 1}"
        # A table's alignment is a style attribute, which the content security policy forbids.
        if token.attrs.pop("style", None) == "text-align:right":
            token.attrSet("class", "num")
        for child in token.children or []:
            if child.type == "link_open":
                child.attrSet("rel", "nofollow ugc noopener")
    return SafeString(_parser.renderer.render(tokens, _parser.options, {}))
