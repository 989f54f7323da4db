import re

import pytest
from django.urls import resolve, reverse

from arena.pages.markdown_guides import GUIDES_DIR

pytestmark = pytest.mark.django_db
SLUGS = sorted(file.stem for file in GUIDES_DIR.glob("*.md"))


def get_guide_html(client, slug):
    response = client.get(reverse("pages:guide", args=[slug]))
    assert response.status_code == 200
    return response.content.decode()


@pytest.mark.parametrize("slug", SLUGS)
def test_a_guide_has_one_title_and_no_broken_links(client, slug):
    html = get_guide_html(client, slug)
    assert html.count("<h1") == 1
    for anchor in re.findall(r'href="#([^"]+)"', html):
        assert f'id="{anchor}"' in html
    article = html[html.index("<article") : html.index("</article>")]
    for path in re.findall(r'href="(?:http://testserver)?([^"#]+)', article):
        assert resolve(path)


def test_a_guides_commands_use_this_arenas_url(client, settings):
    settings.SPAR_URL = "https://spar.school.example"
    html = get_guide_html(client, "first-bot")
    assert "<h1>Write your first bot</h1>" in html
    assert "spar login https://spar.school.example" in html
    assert "arena.example" not in html


def test_an_unknown_guide_is_not_found(client):
    assert client.get(reverse("pages:guide", args=["gone"])).status_code == 404


def test_the_glossary_defines_the_units_of_play(client):
    html = get_guide_html(client, "glossary")
    for word in ("Deal", "Round", "Game", "Board", "Table", "Match"):
        assert f"<td><strong>{word}</strong></td>" in html


@pytest.mark.parametrize("path", ["/", "/rules/", "/ladders/", "/guides/first-bot/"])
def test_the_pages_for_newcomers_link_to_the_glossary(client, path):
    html = client.get(path).text
    assert '/guides/glossary/"' in html[html.index("<main") : html.index("</main>")]
