import io
import zipfile

import pytest

from arena.bots.models import Bot, Version
from matches import packages
from matches.packages import MAX_PACKED, STARTERS
from tests.site import factories
from tests.site.bots.helpers import post_upload
from tests.site.factories import make_bot, make_user, make_worker
from tests.support import SHORTEST_BOT


def test_a_file_alone_makes_a_bot_named_after_it(client, ada):
    assert post_upload(client, "/bots/new/").url == "/bots/shark/versions/1/"
    bot = ada.bots.get()
    assert (bot.name, bot.rule_set, bot.published) == ("shark", "classic", False)


@pytest.mark.parametrize(
    ("filename", "name"),
    [
        ("bot.py", "ada-bot"),
        ("new.py", "ada-new"),
        ("Min første bot (2).PY", "Min-første-bot-2"),
        ("x" * 60 + ".py", "x" * 40),
        ("???.py", "ada"),
    ],
)
def test_a_valid_name_is_derived_from_any_file_name(client, ada, filename, name):
    make_bot("Bot", make_user("bo"))
    assert post_upload(client, filename=filename).json()["bot"] == name


@pytest.mark.parametrize("name", ["TAKEN", "mine", "house:rulebook", "a/b", "..", "x" * 41])
def test_an_unavailable_name_is_refused_and_the_form_keeps_the_notes(client, ada, name):
    make_bot("taken", make_user("bo"))
    page = post_upload(client, "/bots/new/", name=name, notes="Counts spades.")
    assert list(page.context["form"].errors) == ["name"]
    assert "Counts spades." in page.text
    assert list(post_upload(client, name=name).json()) == ["name"]
    assert Bot.objects.count() == 1


def test_uploading_to_an_own_bot_adds_a_version_unless_the_source_is_the_same(client, ada):
    responses = [
        post_upload(client, source=SHORTEST_BOT + tail, name="Ørn") for tail in ("", "#", "#")
    ]
    assert [(each.status_code, each.json()["number"]) for each in responses] == [
        (201, 1),
        (201, 2),
        (200, 2),
    ]


@pytest.mark.parametrize(
    ("filename", "content", "words"),
    [
        ("bot.py", b"", "is empty"),
        ("bot.rar", b"Rar!\x1a\x07\0", "RAR"),
        ("b.zip", b"x", "cut off"),
    ],
)
def test_an_invalid_file_is_refused_with_the_reason_and_creates_no_bot(
    client, ada, filename, content, words
):
    assert words in post_upload(client, "/bots/new/", filename, content).text
    assert words in post_upload(client, filename=filename, source=content).json()["file"][0]
    assert not Bot.objects.exists()


class UnreadableBody(io.BytesIO):
    def read(self, *_):
        raise AssertionError("the body was read")


@pytest.mark.parametrize("url", ["/bots/new/", "/api/v1/bots/", "/account/sign-in/"])
def test_an_oversized_or_strangers_upload_is_refused_unread(client, ada, url):
    def post(length):
        body = {"CONTENT_TYPE": "multipart/form-data; boundary=x", "wsgi.input": UnreadableBody()}
        return client.generic("POST", url, CONTENT_LENGTH=str(length), **body)

    refused = post(2 * MAX_PACKED)
    assert (refused.status_code, "64 MiB at most" in refused.text) == (413, True)
    client.logout()
    assert post(MAX_PACKED).status_code == 401


def test_uploads_in_an_hour_are_limited_on_the_page_and_in_the_api_together(client, ada, settings):
    settings.SPAR_UPLOADS_PER_HOUR = 2
    post_upload(client)
    post_upload(client, "/bots/shark/upload/", source=SHORTEST_BOT + "#")
    assert post_upload(client).status_code == 429
    assert "the limit is 2 in 1 hour" in post_upload(client, "/bots/new/").text


def test_stored_bytes_are_limited(client, ada, settings):
    post_upload(client)
    Version.objects.update(size=settings.SPAR_STORED_MB_PER_USER << 20)
    refused = post_upload(client, source=SHORTEST_BOT + "#")
    assert (refused.status_code, "your limit of 2048 MiB" in refused.text) == (413, True)


def test_bots_are_limited_and_retiring_one_makes_room(client, ada, settings):
    settings.SPAR_BOTS_PER_USER = 1
    post_upload(client)
    assert "Retire one" in post_upload(client, name="second").text
    client.post("/bots/shark/retire/")
    assert "is retired" in post_upload(client).text
    assert post_upload(client, name="second").status_code == 201
    assert client.post("/bots/shark/bring-back/").status_code == 409


def test_the_site_lists_the_languages_that_workers_really_have(client, ada):
    make_worker(languages=["python", "zig"])
    offered = {each["key"]: each for each in client.get("/api/v1/languages/").json()["results"]}
    assert {key for key, each in offered.items() if each["versions"]} == {"python", "zig"}
    assert {key for key, each in offered.items() if each["starter"]} == set(STARTERS)
    assert "No connected worker has this language" in client.get("/bots/new/").text
    assert (
        "No worker of this arena supports go"
        in post_upload(client, filename="main.go", source="x").text
    )


def test_an_arena_without_a_sandbox_says_so_before_an_upload(client, ada):
    make_worker(sandbox="", problem="Install bubblewrap.")
    assert "Install bubblewrap." in client.get("/bots/new/").text


@pytest.mark.parametrize("language", STARTERS)
def test_a_starter_uploads_as_it_was_downloaded(client, ada, language):
    download = client.get(f"/starters/{language}.zip")
    uploaded = post_upload(client, filename="mybot.zip", source=download.getvalue())
    assert uploaded.json()["language"] == language


def test_the_source_downloads_as_it_was_uploaded(client, ada):
    post_upload(client)
    download = client.get("/api/v1/bots/shark/versions/1/source/", HTTP_ACCEPT="application/zip")
    with zipfile.ZipFile(io.BytesIO(download.getvalue())) as archive:
        assert [archive.read(name).decode() for name in archive.namelist()] == [SHORTEST_BOT]


@pytest.mark.parametrize("limit", ["bytes", "bots"])
def test_concurrent_uploads_cannot_exceed_a_limit_together(
    client, ada, settings, monkeypatch, limit
):
    settings.SPAR_BOTS_PER_USER = 1 if limit == "bots" else 9
    unpack = packages.unpack

    def unpack_after_another_upload(*arguments):
        monkeypatch.setattr(packages, "unpack", unpack)
        factories.upload("quicker", ada)
        if limit == "bytes":
            Version.objects.update(size=settings.SPAR_STORED_MB_PER_USER << 20)
        return unpack(*arguments)

    monkeypatch.setattr(packages, "unpack", unpack_after_another_upload)
    assert post_upload(client).status_code == {"bytes": 413, "bots": 409}[limit]
    assert [version.bot.name for version in Version.objects.all()] == ["quicker"]


def test_uploading_an_old_source_keeps_its_notes_and_shows_the_new_ones(client, ada):
    for notes in ("", "Ducks less.", "Back to the old one."):
        post_upload(client, notes=notes)
    page = client.get(post_upload(client, "/bots/shark/upload/", notes="Once more.").url)
    assert Version.objects.get().notes == "Ducks less."
    assert "Once more." in page.text


def test_the_page_asks_before_a_file_name_adds_a_version(client, ada):
    def upload(**fields):
        return post_upload(client, "/bots/new/", ask_first="True", **fields)

    bot = make_bot("Shark", ada)
    private = upload().text
    assert "You already have a bot called Shark" in private
    assert "You share" not in private and "is published" not in private
    bot.owners.add(make_user("bo"))
    Bot.objects.update(published=True)
    make_bot("shark-2")
    page = upload(notes="Counts spades.").text
    for words in ("You share the bot with bo", "is published", "Counts spades.", '"Shark-3"'):
        assert words in page
    assert bot.versions.count() == 1
    assert upload(name="Shark-3").url == "/bots/Shark-3/versions/1/"
    assert upload(name="Shark-4", add_to="Shark").url == "/bots/Shark/versions/2/"


def test_a_script_adds_a_version_by_the_file_name_without_a_question(client, ada):
    make_bot("shark", ada)
    assert post_upload(client).json()["number"] == 2
    from_form = post_upload(client, "/bots/new/", source=SHORTEST_BOT + "#")
    assert from_form.url == "/bots/shark/versions/3/"
