"""The docs against the code."""

import re

import pytest

from tests.support import ROOT, SHORTEST_BOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SETTINGS = (ROOT / "docs/settings.md").read_text()


def anchors(page):
    headings = re.findall(r"^#+ (.+)$", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!\w+:)([^)#\s]*)#?([^)\s]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_readme_lists_every_page_and_prints_the_bot_that_the_tests_play():
    readme = PAGES[0].read_text()
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []
    assert SHORTEST_BOT in readme


def test_every_setting_is_listed_with_its_default():
    source = "".join(path.read_text() for path in (ROOT / "platform/arena/settings").glob("*.py"))
    for name in set(re.findall(r'"(SPAR_\w+)"', source)):
        assert f"`{name}`" in SETTINGS
    numbers = re.findall(r'"(SPAR_\w+)", default=([\d._]+)\)$', source, re.MULTILINE)
    assert len(numbers) > 10
    for name, default in numbers:
        assert f"| `{name}` | {default.replace('_', '')} |" in SETTINGS
