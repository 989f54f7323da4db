import unicodedata

import pytest
from django.db import IntegrityError, connection
from django.db.migrations.executor import MigrationExecutor

from arena.bots.models import Bot
from arena.challenges.services import create_challenge
from arena.ladders import tasks
from tests.site.bots.helpers import post_upload
from tests.site.factories import make_bot, make_user
from tests.support import SHORTEST_BOT

NAMES = ["हुकुम", "น้ำแข็ง", "ນ້ຳ", "ஸ்பேட்", "မျှော်", "ශ්\u200dරී", "پیک\u200cها", "שָׁלוֹם", "Ọ̀ṣun"]


@pytest.mark.parametrize("name", NAMES)
def test_a_name_with_combining_marks_is_kept_as_typed_and_has_its_pages(client, ada, name):
    assert post_upload(client, name=name).json()["bot"] == name
    assert post_upload(client, filename=f"{name}.py").json()["bot"] == name
    assert name in client.get(f"/bots/{name}/").text
    download = client.get(f"/bots/{name}/versions/1/source.zip")
    assert "filename*=utf-8''" in download["Content-Disposition"]
    assert download.getvalue().startswith(b"PK")


@pytest.mark.parametrize(
    "name", ["\u0941a", "\u200da", "\u3164", "a\u202eb", "a\u200bb", "a\u20dd", "x" + "\u0301" * 5]
)
def test_a_name_that_could_disturb_a_page_is_refused(client, ada, name):
    assert list(post_upload(client, name=name).json()) == ["name"]


@pytest.mark.parametrize(
    ("taken", "alike"),
    [
        ("Ørn", "øRN"),
        ("café", "cafe\u0301"),
        ("shark", "ｓｈａｒｋ"),
        ("shark", "sha\u200drk\ufe0f"),
        ("ΣΟΦΟΣ", "σοφος"),
        ("น้ำ", unicodedata.normalize("NFKD", "น้ำ")),
    ],
)
def test_look_alike_names_mean_the_same_bot(client, ada, taken, alike):
    bot = make_bot(taken, make_user("bo"))
    assert "Another bot has this name" in post_upload(client, name=alike).text
    assert client.get(f"/api/v1/bots/{alike}/").json()["name"] == taken
    assert client.get("/api/v1/bots/", {"name": alike}).json()["results"][0]["name"] == taken
    assert list(client.get("/bots/", {"q": alike}).context["page"]) == [bot]
    with pytest.raises(IntegrityError):
        Bot.objects.create(name=alike)


def test_names_that_differ_in_a_vowel_mark_are_different_bots(client, ada):
    tasks.prepare_ladders()
    make_bot("किला", ada), make_bot("केला", make_user("bo"))
    challenge = create_challenge(ada, "किला", None, "केला", None, None)
    assert str(challenge) == "किला v1 against केला v1"


def test_an_emoji_in_a_file_name_leaves_nothing_invisible_behind(client, ada):
    assert post_upload(client, filename="♠\ufe0face ♠\ufe0f.py").json()["bot"] == "ace"


def test_a_bot_that_was_named_without_its_files_marks_still_gets_that_files_uploads(client, ada):
    make_bot("ब-ट", ada)
    assert post_upload(client, filename="बॉट.py").json()["bot"] == "ब-ट"


def test_the_admin_renames_a_bot_under_the_same_rules(admin_client):
    bot, _ = make_bot("rude"), make_bot("Ørn")

    def rename(name):
        fields = {"name": name, "rule_set": "classic"}
        return admin_client.post(f"/admin/bots/bot/{bot.pk}/change/", fields).status_code

    assert [rename(name) for name in ("ørn", "New", "Åहु")] == [200, 200, 302]
    assert (Bot.objects.find("åहु"), Bot.objects.find("RUDE")) == (bot, None)


@pytest.mark.slow
@pytest.mark.django_db(transaction=True)
def test_look_alike_bots_from_an_earlier_release_both_keep_working(client, ada):
    first, second = make_bot("Straße", make_user("bo")), make_bot("second", ada)
    try:
        state = MigrationExecutor(connection).migrate([("bots", "0003_help_texts")])
        state.apps.get_model("bots", "Bot").objects.filter(pk=second.pk).update(name="strasse")
    finally:
        executor = MigrationExecutor(connection)
        executor.migrate(executor.loader.graph.leaf_nodes())
    assert [Bot.objects.find(name) for name in ("Straße", "strasse")] == [first, second]
    assert Bot.objects.find("ｓｔｒａßｅ") == first
    uploaded = post_upload(client, name="strasse", source=SHORTEST_BOT).json()
    assert (uploaded["bot"], uploaded["number"]) == ("strasse", 2)
