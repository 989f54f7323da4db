import re

import pytest
from django.urls import resolve, reverse

from arena.pages.markdown_guides import GUIDES_DIR

pytestmark = pytest.mark.django_db
SLUGS = sorted(file.stem for file in GUIDES_DIR.glob("*.md"))


def shown(client, slug):
    response = client.get(reverse("pages:guide", args=[slug]))
    assert response.status_code == 200
    return response.content.decode()


@pytest.mark.parametrize("slug", SLUGS)
def test_a_guide_has_one_title_and_every_link_in_it_leads_somewhere(client, slug):
    html = shown(client, slug)
    assert html.count("<h1") == 1
    for anchor in re.findall(r'href="#([^"]+)"', html):
        assert f'id="{anchor}"' in html
    article = html[html.index("<article") : html.index("</article>")]
    for path in re.findall(r'href="(?:http://testserver)?([^"#]+)', article):
        assert resolve(path)


def test_commands_carry_this_arena_s_address(client, settings):
    settings.SPAR_URL = "https://spar.school.example"
    html = shown(client, "first-bot")
    assert "<h1>Write your first bot</h1>" in html
    assert "spar login https://spar.school.example" in html
    assert "arena.example" not in html


def test_an_unknown_guide_is_not_found(client):
    assert client.get(reverse("pages:guide", args=["gone"])).status_code == 404
