"""What organisers may read when a tournament collects sources, and that it is kept for them."""

from datetime import timedelta

import pytest
from django.core.files.storage import default_storage
from django.utils import timezone

from arena.accounts.deletion import delete_account
from arena.assignments.presentation.sources import MISSING_TEXT
from arena.assignments.services.collection import KEEP_FOR, get_check
from arena.bots import file_deletion, versions
from arena.bots.models import Version
from arena.common.exceptions import UserError
from arena.operations.retention import delete_expired_data
from arena.tournaments.models import Tournament
from arena.tournaments.services.settings import change_settings
from arena.tournaments.services.start import request_start
from matches.resource_limits import ResourceLimits
from tests.site import factories
from tests.site.assignments.helpers import API, PAGE, hand_in, import_list, join, read_zip
from tests.site.html_forms import FormClient
from tests.site.tournaments.helpers import advance_and_reload, get_playing_matches, get_user
from tests.support import ROOT, SHORTEST_BOT


@pytest.fixture
def pupils(course):
    import_list(course)
    return [join(course, name) for name in ("ada", "bjorn", "chen")]


def get_source_statuses(client, name, number):
    urls = ["/bots/{}/versions/{}/source.zip", "/api/v1/bots/{}/versions/{}/source/"]
    return {client.get(url.format(name, number)).status_code for url in urls}


def start(course):
    request_start(course, course.creator)
    return advance_and_reload(course)


def test_organisers_read_the_entered_version_and_no_other(course, pupils, teacher):
    ada = pupils[0]
    for number in (1, 2):
        hand_in(course, ada, "shark", {"bot.py": f"{SHORTEST_BOT}# draft {number}"})
    hand_in(course, pupils[1], "ray")
    start(course)
    factories.upload(ada.bots.get(), ada, SHORTEST_BOT + "# after the deadline")
    factories.upload("hobby", ada)
    assert [get_source_statuses(teacher, "shark", n) for n in (1, 2, 3)] == [{403}, {200}, {403}]
    assert get_source_statuses(teacher, "hobby", 1) == {403}
    assert get_source_statuses(FormClient(pupils[1]), "shark", 2) == {403}
    assert get_source_statuses(FormClient(factories.make_user(is_superuser=True)), "shark", 2) == {
        200
    }
    page = teacher.get(PAGE + "submissions/shark/").text
    assert ("# draft 2" in page, "Built shark" in page, "Ada Lovelace" in page) == (True,) * 3
    assert teacher.get(API + "submissions/shark/logs/").json()["build_log"] == "Built shark"
    assert teacher.get(API + "submissions/hobby/logs/").status_code == 404


def test_the_check_shown_is_the_one_under_the_tournaments_own_limits(course, pupils):
    change_settings(course, course.creator, {"limits": ResourceLimits(memory_mb=1024)})
    check = get_check(course, hand_in(course, pupils[0], "shark"))
    assert (check.is_initial, check.limits.memory_mb) == (False, 1024)


def test_nothing_can_be_read_if_sources_are_not_collected(course, pupils, teacher):
    Tournament.objects.update(collect_sources=False)
    hand_in(course, pupils[0], "shark")
    urls = [PAGE + "sources.zip", PAGE + "submissions/shark/", API + "sources.zip"]
    urls.append(API + "submissions/shark/logs/")
    assert {teacher.get(url).status_code for url in urls} == {403}
    assert get_source_statuses(teacher, "shark", 1) == {403}


@pytest.mark.parametrize(("is_collecting", "status"), [(True, 200), (False, 403)])
def test_organisers_read_the_logs_of_their_tournament_only(
    course, pupils, teacher, is_collecting, status
):
    Tournament.objects.update(collect_sources=is_collecting)
    entered = [hand_in(course, user, f"{user}-bot") for user in pupils[:2]]
    (match,) = get_playing_matches(start(course))
    for version in entered:
        version.bot.live_version = version
    elsewhere = factories.make_match(*(version.bot for version in entered))
    responses = []
    for each in (match, elsewhere):
        factories.play_match(each, logs=["thinking", "thinking"])
        responses.append(teacher.get(f"/api/v1/matches/{each.pk}/games/1/0/seats/0/log/"))
    assert [response.status_code for response in responses] == [status, 403]
    assert ("thinking" in responses[0].text) == is_collecting


def test_the_zip_has_a_directory_for_each_entrant_even_if_the_bot_is_broken(
    course, pupils, teacher
):
    files = {"bot.py": SHORTEST_BOT, "my lib/plan.py": "depth = 3\n", "weights.bin": b"\0\1"}
    hand_in(course, pupils[0], "shark", files)
    hand_in(course, pupils[1], "broken", {"bot.py": "input("}, works=False)
    default_storage.delete(hand_in(course, pupils[2], "lost").source.name)
    assert (
        read_zip(teacher.get(API + "sources.zip"))
        == read_zip(teacher.get(PAGE + "sources.zip"))
        == {
            "shark@ada/bot.py": SHORTEST_BOT.encode(),
            "shark@ada/my lib/plan.py": b"depth = 3\n",
            "shark@ada/weights.bin": b"\0\1",
            "broken@bjorn/bot.py": b"input(",
            "lost@chen/SOURCE-IS-MISSING.txt": MISSING_TEXT.encode(),
        }
    )
    flat = read_zip(teacher.get(PAGE + "sources.zip?flat=true"))
    assert [name for name in flat if "shark" in name] == [
        "shark@ada/bot.py",
        "shark@ada/my_lib_plan.py",
    ]


def test_an_entered_source_outlives_its_owners_wishes_until_marking_is_over(
    course, pupils, teacher, django_capture_on_commit_callbacks
):
    ada = pupils[0]
    draft = hand_in(course, ada, "shark", {"bot.py": SHORTEST_BOT})
    entered = hand_in(course, ada, "shark")
    Tournament.objects.update(state="finished", finished_at=timezone.now())
    with pytest.raises(UserError, match="It was handed in to Course"):
        file_deletion.delete_files(entered)
    with django_capture_on_commit_callbacks(execute=True):
        delete_account(ada)
    delete_expired_data()
    assert not default_storage.exists(draft.source.name)
    assert list(read_zip(teacher.get(PAGE + "sources.zip"))) == [f"shark@{ada.username}/bot.py"]
    assert "Ada Lovelace" in teacher.get(PAGE + "submissions/shark/").text

    Tournament.objects.update(finished_at=timezone.now() - KEEP_FOR - timedelta(hours=1))
    delete_expired_data()
    assert not default_storage.exists(entered.source.name)
    assert not Version.objects.get(pk=entered.pk).source


def test_identical_entries_starters_and_house_bots_are_flagged(course, teacher):
    versions.add_house_bots()
    starter = (ROOT / "bots/starters/python/bot.py").read_text()
    factories.upload("last-term", get_user("graduate"), SHORTEST_BOT + "# old")
    sources = {
        "original": {"bot.py": SHORTEST_BOT},
        "copy": {"homework/main.py": SHORTEST_BOT.replace("\n", "\r\n"), "README.md": "Mine"},
        "lazy": {"bot.py": starter},
        "lazier": {"bot.py": starter},
        "housed": {"bot.py": (ROOT / "bots/house/counter/bot.py").read_text()},
        "heir": {"bot.py": SHORTEST_BOT + "# old"},
        "honest": {"bot.py": starter + "print(1)"},
    }
    Tournament.objects.update(open_entry=True)
    for name, files in sources.items():
        hand_in(course, get_user(name), name, files)
    rows = teacher.get(API + "submissions/").json()["results"]
    assert {row["bot"]: row["identical_to"] for row in rows} == {
        "original": ["copy"],
        "copy": ["original"],
        "lazy": ["the Python starter"],
        "lazier": ["the Python starter"],
        "housed": ["house:counter"],
        "heir": ["last-term"],
        "honest": [],
    }
    page = teacher.get(PAGE + "submissions/?show=identical").text
    assert ("Identical to original" in page, "honest" in page) == (True, False)
