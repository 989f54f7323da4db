import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.utils.html import escape

from arena.bots import checks
from arena.bots.models import Check
from matches.clock import Clock
from spades import Rules
from tests.site import factories
from tests.site.factories import make_bot, make_user, make_version, run_queued_jobs, upload

ILLEGAL_CARD_BOT = """\
import json, sys
for line in sys.stdin:
    request = json.loads(line)
    if "legal" in request:
        print("thinking hard", file=sys.stderr, flush=True)
        action = "ZZ" if request["type"] == "play" else request["legal"][0]
        print(json.dumps({"id": request["id"], "action": action}), flush=True)
"""


@pytest.fixture
def bot(client, db):
    client.force_login(ada := make_user("ada"))
    return make_bot("shark", ada)


def test_a_waiting_upload_shows_its_queue_position_and_why_it_waits(client, bot):
    upload("earlier", make_user("bo"))
    upload(bot, bot.owners.get())
    assert "No worker" in client.get("/bots/shark/versions/2/").text
    factories.make_worker()
    page = client.get("/bots/shark/")
    assert "It is 2nd in the queue" in page.text
    assert "Version 1 stays live" in page.text
    assert client.get("/api/v1/bots/shark/versions/2/").json()["queue_position"] == 2
    unchanged = client.get("/bots/shark/versions/2/progress/", {"seen": page.context["seen"]})
    assert unchanged.status_code == 204


@pytest.mark.parametrize(
    "url, words",
    [
        ("/bots/shark/", "Version 2 is live"),
        ("/bots/shark/versions/2/", "Version 2 is live"),
        ("/bots/shark/versions/2/progress/", "Version 2 is live"),
        ("/api/v1/bots/shark/versions/2/", '"live":true'),
    ],
)
def test_a_version_that_passes_while_its_page_is_being_made_is_shown_live(client, bot, url, words):
    upload(bot, bot.owners.get())
    waiting = [run_queued_jobs]

    def pass_before_the_version_is_read(execute, sql, *arguments):
        if waiting and 'FROM "bots_version"' in sql:
            waiting.pop()()
        return execute(sql, *arguments)

    with connection.execute_wrapper(pass_before_the_version_is_read):
        assert words in client.get(url).text


def test_a_failure_shows_request_reply_log_and_hint_to_owners_only(client, bot):
    upload(bot, bot.owners.get(), ILLEGAL_CARD_BOT)
    run_queued_jobs()
    failure = client.get("/api/v1/bots/shark/versions/2/").json()["checklist"]["failure"]
    assert failure["mend"]
    for url in ["/bots/shark/", "/bots/shark/versions/2/"]:
        page = client.get(url).text
        for words in [
            "failed its check",
            "Version 1 is still live",
            "&quot;legal&quot;",
            "ZZ&quot;",
        ]:
            assert words in page
        assert "thinking hard" in page
        assert escape(failure["mend"]) in page
        assert 'hx-get="/bots/shark/versions' not in page
        assert "thinking hard" not in Client().get(url).text
    public = Client().get("/api/v1/bots/shark/versions/2/").json()
    assert (public["state"], public["checklist"], public["build_log"]) == ("failed", None, None)
    assert client.get("/bots/shark/versions/2/progress/?reload")["HX-Refresh"] == "true"
    assert "v2 failed" in client.get("/bots/mine/").text


def test_an_owner_makes_an_older_version_live_and_then_the_newer_one(client, bot):
    make_version(bot)
    assert "Make version 1 live" in client.get("/bots/shark/versions/").text
    assert "Version 1 is live" in client.post("/bots/shark/versions/1/play/", follow=True).text
    assert client.post("/api/v1/bots/shark/versions/2/play/").json()["live"]


def test_a_failed_check_under_other_rules_is_shown_and_can_run_again(client, bot):
    check = checks.ensure_check(bot.live_version, Rules.named("jokers"), Clock())
    retry_url = f"/bots/shark/versions/1/checks/{check.pk}/again/"
    assert client.post(retry_url).status_code == 409
    factories.pass_checks(factories.FAILED_CHECKLIST)
    assert "It exited with status 1." in client.get("/bots/shark/versions/1/").text
    client.post(retry_url)
    states = client.get("/api/v1/bots/shark/versions/1/checks/").json()["results"]
    assert [each["state"] for each in states] == [Check.State.PASSED, Check.State.WAITING]


def test_source_and_notes_are_private_until_published(client, bot):
    upload(bot, bot.owners.get())
    client.post("/bots/shark/versions/2/notes/", {"notes": "Leads low clubs."})
    pages = ["/bots/shark/", "/bots/shark/versions/", "/bots/shark/versions/2/"]

    def view_as_stranger():
        urls = [*pages, *(f"/api/v1{page}" for page in pages[1:])]
        notes = {"Leads low clubs." in Client().get(url).text for url in urls}
        return notes, Client().get("/bots/shark/versions/2/source.zip").status_code

    assert view_as_stranger() == ({False}, 403)
    client.post("/bots/shark/settings/", {"published": "on", "rule_set": "classic"})
    assert view_as_stranger() == ({True}, 200)


def test_the_api_changes_settings_but_not_the_name_or_the_house_flag(client, bot):
    changes = {"retired": True, "description": "Old.", "name": "other", "house": True}
    changed = client.patch("/api/v1/bots/shark/", changes, content_type="application/json").json()
    assert [changed[field] for field in changes] == [True, "Old.", "shark", False]


def test_the_list_shows_retired_bots_only_in_a_search(client, bot):
    make_bot("veteran", bot.owners.get(), retired=True)
    make_bot("other")

    def search_for(search):
        return {each.name for each in client.get("/bots/", {"q": search}).context["page"]}

    assert (search_for(""), search_for("VET"), search_for("ada")) == (
        {"shark", "other"},
        {"veteran"},
        {"shark", "veteran"},
    )


def test_queries_do_not_grow_with_bots_or_versions(client, bot):
    urls = ["/", "/bots/", "/bots/mine/", "/bots/shark/", "/bots/shark/versions/"]
    urls += ["/api/v1/bots/", "/api/v1/bots/shark/versions/"]

    def count_queries(url):
        with CaptureQueriesContext(connection) as captured:
            assert client.get(url).status_code == 200
        return len(captured)

    before = {url: count_queries(url) for url in urls}
    for number in range(6):
        make_bot(f"bot{number}", bot.owners.get())
        make_version(bot)
    assert {url: count_queries(url) for url in urls} == before


def test_an_operator_renames_a_bot_in_the_admin(admin_client, bot):
    form = {"name": "polite", "rule_set": "classic", "owners": [bot.owners.get().pk]}
    assert admin_client.post(f"/admin/bots/bot/{bot.pk}/change/", form).status_code == 302
    bot.refresh_from_db()
    assert (bot.name, bot.live_version.number) == ("polite", 1)
