"""Markdown written by users: no HTML, no images, and only links that lead to pages or mail."""

from urllib.parse import urlsplit

from django.utils.safestring import SafeString
from markdown_it import MarkdownIt


class _Parser(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        try:
            return urlsplit(url).scheme in {"", "http", "https", "mailto"}
        except ValueError:
            return False


_parser = _Parser("commonmark", {"html": False}).enable(["table", "strikethrough"]).disable("image")


def render_markdown(text: str) -> SafeString:
    tokens = _parser.parse(text)
    for token in tokens:
        if token.tag in {"h1", "h2", "h3", "h4", "h5"}:
            # The page has its own main heading.
            token.tag = f"h{int(token.tag[1]) + 1}"
        # A table's alignment comes as a style attribute, which the content security policy bars.
        if token.attrs.pop("style", None) == "text-align:right":
            token.attrSet("class", "num")
        for child in token.children or []:
            if child.type == "link_open":
                child.attrSet("rel", "nofollow ugc noopener")
    return SafeString(_parser.renderer.render(tokens, _parser.options, {}))
