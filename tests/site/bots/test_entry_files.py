"""Which file starts an uploaded bot: the site's question, and what a version's page says."""

import io
import os
import zipfile

import msgspec
import pytest

from arena.bots import ownership
from arena.bots.models import Bot, Version
from arena.jobs.models import Job
from matches.resource_limits import MIB, ResourceLimits
from matches.worker.protocol import BuildReport
from tests.site import factories
from tests.site.bots.helpers import post_upload
from tests.site.tournaments.helpers import open_tournament
from tests.support import SHORTEST_BOT

pytestmark = pytest.mark.django_db


def send(client, *programs, url="/api/v1/bots/", files=None, **fields):
    """Upload a zip in which each of `programs` is a working bot."""
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, content in (dict.fromkeys(programs, SHORTEST_BOT) | (files or {})).items():
            archive.writestr(name, content)
    return post_upload(client, url, "shark.zip", packed.getvalue(), **fields)


def test_the_api_lists_the_candidates_and_stores_nothing_until_one_is_chosen(client, ada):
    asked = send(client, "north.py", "east.py")
    assert (asked.status_code, sorted(asked.json()["candidates"])) == (400, ["east.py", "north.py"])
    assert "--entry" in asked.json()["entry"][0]
    assert "south.py" in send(client, "north.py", "east.py", entry="south.py").json()["entry"][0]
    assert not Bot.objects.exists()
    assert send(client, "north.py", "east.py", entry="north.py").json()["entry"] == "north.py"


def test_the_answer_is_remembered_until_another_is_given(client, ada):
    send(client, "north.py", "east.py", entry="north.py")
    assert send(client, "north.py", "east.py", "west.py").json()["entry"] == "north.py"
    changed = send(client, "north.py", "east.py", entry="east.py").json()
    assert (changed["number"], changed["entry"]) == (3, "east.py")
    assert send(client, "north.py", "east.py", "south.py").json()["entry"] == "east.py"
    assert "candidates" in send(client, "north.py", "south.py").json()
    assert send(client, "north.py").json()["entry"] == "north.py"


def test_a_remembered_entry_does_not_silently_beat_a_new_main_program(client, ada):
    send(client, "north.py", "east.py", entry="north.py")
    assert send(client, "north.py", "east.py", "bot.py").json()["candidates"] == [
        "bot.py",
        "north.py",
    ]
    manifest = {"bot.toml": 'entry = "east.py"'}
    assert send(client, "north.py", "east.py", files=manifest).json()["entry"] == "east.py"


def test_a_choice_against_the_usual_name_is_remembered_too(client, ada):
    send(client, "bot.py", "deep.py", entry="deep.py")
    assert send(client, "bot.py", "deep.py", files={"a.txt": "2"}).json()["entry"] == "deep.py"


def test_the_page_asks_with_a_list_in_which_names_stay_text(client, ada):
    page = send(client, "<b>.py", "east.py", url="/bots/new/").text
    assert 'name="entry" value="&lt;b&gt;.py"' in page
    assert "<b>.py" not in page


def test_the_stored_source_has_the_files_as_they_were_sent(client, ada):
    sent = {
        "my player.py": SHORTEST_BOT.replace("\n", "\r\n").encode(),
        "w.txt": b"\xef\xbb\xbf1\r\n",
    }
    send(client, files=sent)
    download = client.get("/api/v1/bots/shark/versions/1/source/")
    with zipfile.ZipFile(io.BytesIO(b"".join(download.streaming_content))) as stored:
        assert {name: stored.read(name) for name in stored.namelist() if name[0] != "."} == sent


def test_only_owners_see_the_entry_the_dropped_files_and_the_pins(client, ada):
    send(client, "north.py", "east.py", files={".secrets/key": "1"}, entry="north.py")
    report = msgspec.json.encode(BuildReport(True, "", False, pins=["numpy==2.2.1"]))
    factories.deliver_result(Job.objects.get(), report + b"\npackage")

    def count_shown():
        texts = [client.get(f"{root}/bots/shark/versions/1/").text for root in ("", "/api/v1")]
        return sum(word in text for text in texts for word in ("north.py", ".secrets", "numpy=="))

    assert count_shown() == 6
    client.force_login(factories.make_user("rival"))
    assert count_shown() == 0
    ownership.delete_user_data(ada)
    kept = Version.objects.values_list("entry", "upload_notes", "pins", "bot__chosen_entry")
    assert kept.get() == ("", [], [], "")


def test_the_site_accepts_what_some_tournament_allows(client, ada):
    assert client.get("/api/v1/limits/").json()["max_upload_mb"] == 64
    open_tournament(size=0, limits=ResourceLimits(upload_mb=100))
    assert client.get("/api/v1/limits/").json()["max_upload_mb"] == 100
    assert "up to 100 MiB" in client.get("/bots/new/").text


def test_a_tournaments_page_refuses_more_than_it_allows(client, ada):
    open_tournament(size=0, limits=ResourceLimits(upload_mb=1), open_entry=True)
    model = {"model.bin": os.urandom(MIB)}
    page = send(client, "bot.py", url="/tournaments/cup/enter/", files=model, upload="")
    assert "limit of 1 MiB" in page.text
    assert not Bot.objects.exists()


def test_a_worker_that_would_choose_another_entry_is_not_given_the_build(client, ada):
    send(client, "bot.py", "deep.py")
    send(client, "bot.py", "deep.py", entry="deep.py")
    old = factories.make_worker("old")
    jobs = Job.objects.order_by("pk")
    assert [old.can_run(job.needs, False, job.kind) for job in jobs] == [True, False]
