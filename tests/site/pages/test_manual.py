"""The manual and the API reference on the site."""

import re
from html import unescape
from urllib.parse import urljoin, urlsplit

import pytest
from django.urls import resolve

from arena.common.api.schema import get_schema
from arena.pages import markdown_guides
from tests.support import ROOT

pytestmark = pytest.mark.django_db


def get_main(client, path):
    response = client.get(path)
    assert response.status_code == 200, path
    return response.text[response.text.index("<main") : response.text.index("</main>")]


def test_every_page_of_docs_is_reached_from_the_index_and_every_link_works(client):
    pages = {"/docs/": get_main(client, "/docs/")}
    paths = ["/docs/"]
    for path in paths:
        for link in set(re.findall(r'<(?:a|img) (?:href|src)="([^"]+)"', pages[path])):
            target = urlsplit(urljoin(f"http://testserver{path}", unescape(link)))
            if target.hostname != "testserver":
                continue
            if not target.path.startswith(("/docs/", "/guides/")):
                assert resolve(target.path)
            elif not target.path.endswith("/"):
                assert client.get(target.path).status_code == 200, link
            else:
                if target.path not in pages:
                    pages[target.path] = get_main(client, target.path)
                    paths.append(target.path)
                anchor = f'id="{target.fragment}"'
                assert not target.fragment or anchor in pages[target.path], (path, link)
    assert {f"/docs/{file.stem}/" for file in (ROOT / "docs").glob("*.md")} < set(pages)
    assert "/docs/api-reference/" in pages


def test_a_new_page_is_listed_and_its_text_stays_text(client, tmp_path, monkeypatch):
    monkeypatch.setattr(markdown_guides, "DOCS_DIR", tmp_path)
    (tmp_path / "new.md").write_text(
        "# A `new` page\n\n<script>\n\nSee [the tests](../tests/), "
        "[the table](../matches/packages/languages.toml) and [more](bots.md#limits).\n"
    )
    assert '<a href="/docs/new/">A new page</a>' in get_main(client, "/docs/")
    page = get_main(client, "/docs/new/")
    assert "&lt;script&gt;" in page
    assert 'See the tests, <a href="/docs/files/matches/packages/languages.toml">' in page
    assert '<a href="/docs/bots/#limits">more</a>' in page


def test_a_linked_file_is_served_as_text_or_as_an_image(client):
    template = client.get("/docs/files/arena/pages/templates/pages/guide.html")
    assert template["Content-Type"] == "text/plain; charset=utf-8"
    image = client.get("/docs/files/arena/pages/docs/images/viewer.png")
    assert image.content == (ROOT / "docs/images/viewer.png").read_bytes()


@pytest.mark.parametrize("path", ["gone/", "files/spar/../manage.py", "files//etc/passwd"])
def test_nothing_else_is_served(client, path):
    assert client.get(f"/docs/{path}").status_code == 404


def test_the_reference_has_every_operation_and_needs_no_script(client):
    page = get_main(client, "/docs/api-reference/")
    for methods in get_schema()["paths"].values():
        for operation in methods.values():
            assert f'id="{operation["operationId"]}"' in page
    assert "<script" not in page and "//" not in "".join(re.findall(r'(?:href|src)="[^"]*', page))

    def get_text(anchor):
        section = page.partition(f'id="{anchor}">')[2].partition("</section>")[0]
        return " ".join(re.sub(r"<[^>]*>", " ", section).split())

    assert "Needs a token" not in get_text("bots_list")
    assert "200 : a page of Bot" in get_text("bots_list")
    assert "Needs a token" in get_text("bots_create")
    assert "file file required" in get_text("bots_create")
    assert "queue_position integer or null 1 means next" in get_text("object-Version")
