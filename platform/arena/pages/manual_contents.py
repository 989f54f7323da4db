"""The table of contents of the guides and the manual."""

from typing import NamedTuple

from django.urls import reverse

from arena.pages.markdown_guides import Guide, load_guides, load_manual

AUTHORS = "For bot authors"
# The order of the manual's pages. A page that is not named here comes last among the authors'.
PAGES_BY_GROUP = {
    AUTHORS: ["install", "bots", "dependencies", "protocol", "commands", "engine", "house-bots"],
    "For everyone": ["ratings", "viewer", "review", "replays", "tables", "api"],
    "For operators": [
        *("operating", "compose", "settings", "sandbox", "security", "performance"),
        "architecture",
    ],
}


class Link(NamedTuple):
    title: str
    url: str
    sections: list[tuple[str, str]]


def list_contents() -> dict[str, list[Link]]:
    """Return the links to every page, by the heading of their group."""
    manual = load_manual()
    contents = {"Guides": [_link("guide", *item) for item in load_guides().items()]}
    for group, slugs in PAGES_BY_GROUP.items():
        contents[group] = [
            _link("manual-page", slug, manual.pop(slug)) for slug in slugs if slug in manual
        ]
    contents[AUTHORS] += [_link("manual-page", *item) for item in manual.items()]
    contents["For everyone"].append(Link("API reference", reverse("pages:api-reference"), []))
    return contents


def _link(view: str, slug: str, page: Guide) -> Link:
    return Link(page.title, reverse(f"pages:{view}", args=[slug]), page.sections)
