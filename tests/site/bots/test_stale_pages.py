"""A page that was opened before another owner changed the bot does not undo that change."""

import pytest

from arena.bots import ownership
from arena.bots.models import Bot
from tests.site.bots.helpers import get_shown, post_upload
from tests.site.factories import make_bot, make_user, make_version


@pytest.fixture
def bot(ada):
    return make_bot("shark", ada)


def test_stale_settings_do_not_publish_the_source_again(client, bot):
    url = "/bots/shark/settings/"
    Bot.objects.update(published=True)
    fields = {"description": "Counts spades.", "rule_set": "classic"}
    shown = get_shown(client.get(url), url)
    Bot.objects.update(published=False)
    page = client.post(url, fields | {"published": "on", "shown": shown})
    assert not Bot.objects.get().published
    assert "Counts spades." in page.text
    assert "checked" not in str(page.context["form"]["published"])
    client.post(url, fields | {"shown": get_shown(page, url)})
    assert Bot.objects.values_list("description", "published").get() == ("Counts spades.", False)


def test_stale_notes_do_not_replace_newer_ones(client, bot):
    shown = get_shown(client.get("/bots/shark/versions/1/"), "/notes/")
    bot.versions.update(notes="By Bo.")
    page = client.post("/bots/shark/versions/1/notes/", {"notes": "By Ada.", "shown": shown})
    assert bot.versions.get().notes == "By Bo."
    assert "By Ada." in page.text and "By Bo." in page.text


def test_an_upload_page_from_before_the_source_was_published_asks_again(client, bot):
    url = "/bots/shark/upload/"
    shown = get_shown(client.get(url), url)
    Bot.objects.update(published=True)
    page = post_upload(client, url, shown=shown)
    assert ("was published after you opened" in page.text, bot.versions.count()) == (True, 1)
    assert post_upload(client, url, shown=get_shown(page, url)).url == "/bots/shark/versions/2/"


def test_a_stale_page_does_not_replace_a_live_version_that_it_did_not_show(client, bot):
    def open_page():
        return {"shown": get_shown(client.get("/bots/shark/versions/"), "/1/play/")}

    make_version(bot)
    stale = open_page()
    make_version(bot)
    client.post("/bots/shark/versions/1/play/", stale)
    assert Bot.objects.get().live_version.number == 3
    client.post("/bots/shark/versions/1/play/", open_page())
    assert Bot.objects.get().live_version.number == 1


def test_withdrawing_an_invitation_does_not_remove_someone_who_has_accepted_it(client, bot):
    def open_page():
        return {"shown": get_shown(client.get("/bots/shark/settings/"), "/bo/remove/")}

    bot.invited.add(bo := make_user("bo"))
    stale = open_page()
    ownership.accept_invitation(bot, bo)
    client.post("/bots/shark/owners/bo/remove/", stale)
    assert bot.is_owned_by(bo)
    client.post("/bots/shark/owners/bo/remove/", open_page())
    assert not bot.is_owned_by(bo)
