import os
import subprocess
from importlib.resources import files

import pytest
from rest_framework.test import APIClient

from arena.accounts import tokens
from arena.accounts.models import Token
from arena.tournaments.models import Tournament
from tests.site import factories
from tests.site.tournaments.helpers import (
    advance_and_reload,
    get_user,
    open_tournament,
    play_to_end,
    start_tournament,
)
from tests.support import need

API_URL = "/api/v1/tournaments/"


def get_client(name):
    client = APIClient()
    client.default_format = "json"
    client.force_authenticate(get_user(name))
    return client


def assert_ok(response):
    assert response.status_code in (200, 201), response.text
    return response.json()


def test_a_whole_private_tournament_is_run_through_the_api():
    teacher, deputy = get_client("teacher"), get_client("deputy")
    settings = {"name": "Cup", "format": "round-robin", "top": 2, "rules": {"max_rounds": 1}}
    created = assert_ok(teacher.post(API_URL, settings | {"public": False, "hold_back": True}))
    cup = f"{API_URL}{created['slug']}/"
    assert assert_ok(teacher.patch(cup, {"boards": 1}))["public"] is False
    assert_ok(teacher.post(f"{cup}organisers/", {"username": "deputy"}))
    assert_ok(deputy.post(f"{cup}renew-invitation/"))
    code = assert_ok(deputy.get(f"{cup}desk/"))["invitation"].split("/")[-2]
    for name in ("ann", "bob", "cy"):
        factories.make_bot(f"{name}.bot", get_user(name))
        assert get_client(name).post(f"{cup}entries/", {"bot": f"{name}.bot"}).status_code == 404
        assert_ok(get_client(name).post(f"{cup}accept/", {"code": code}))
        assert (
            assert_ok(get_client(name).post(f"{cup}entries/", {"bot": f"{name}.bot"}))["status"]
            == "checking"
        )
    assert_ok(deputy.post(f"{cup}entries/", {"bot": factories.make_bot("house:random").name}))
    assert_ok(deputy.post(f"{cup}seeding/", {"bots": ["bob.bot", "ann.bot", "cy.bot"]}))
    assert assert_ok(deputy.get(f"{cup}desk/"))["seconds_left"] > 0
    assert_ok(deputy.post(f"{cup}start/"))
    factories.pass_checks()
    tournament = advance_and_reload(Tournament.objects.get())

    assert assert_ok(deputy.post(f"{cup}pause/"))["state"] == "paused"
    assert_ok(deputy.post(f"{cup}fixtures/round-1-2/play-again/", {"reason": "A test."}))
    assert_ok(get_client("cy").post(f"{cup}entries/cy.bot/withdraw/"))
    assert_ok(deputy.post(f"{cup}entries/house:random/disqualify/", {"reason": "Too random."}))
    assert_ok(deputy.post(f"{cup}resume/"))
    assert_ok(teacher.delete(f"{cup}organisers/deputy/"))
    play_to_end(advance_and_reload(tournament))
    assert len(assert_ok(teacher.get(f"{cup}fixtures/?everything=true"))["results"]) == 7
    states = [assert_ok(teacher.post(f"{cup}reveal/"))["state"] for _ in range(4)]
    assert states == ["running", "running", "running", "finished"]

    standings = assert_ok(get_client("ann").get(f"{cup}standings/"))["results"]
    assert [row["bot"] for row in standings] == ["bob.bot", "ann.bot", "cy.bot", "house:random"]
    final = assert_ok(get_client("ann").get(f"{cup}fixtures/?bot=ann.bot"))["results"][-1]
    assert (final["title"], [side["wins"] for side in final["sides"]]) == ("Final", [2, 0])
    reasons = {
        row["reason"] for row in assert_ok(get_client("ann").get(f"{cup}record/"))["results"]
    }
    assert reasons == {"", "A test.", "Too random."}


@pytest.mark.parametrize(
    ("options", "field"),
    [
        ({"format": "single-elimination", "rules": "solo"}, "format"),
        ({"format": "round-robin", "rounds": 3}, "format"),
        ({"format": "swiss", "time_zone": "Oslo"}, "time_zone"),
        ({"format": "swiss", "boards": 10**30}, "boards"),
        ({"format": "league"}, "format"),
    ],
)
def test_an_invalid_setting_is_reported_under_its_field(options, field):
    response = get_client("teacher").post(API_URL, {"name": "Cup"} | options)
    assert (response.status_code, list(response.json())) == (400, [field])


def test_a_form_that_names_only_the_essentials_gets_the_defaults():
    created = assert_ok(
        get_client("teacher").post(API_URL, {"name": "Cup", "format": "swiss"}, format="multipart")
    )
    assert (created["public"], created["open_entry"], created["boards"]) == (True, True, 10)


def test_after_the_start_only_what_cannot_change_a_result_may_change():
    start_tournament()
    assert (
        "only before the start"
        in get_client("teacher").patch(f"{API_URL}cup/", {"boards": 3}).json()["boards"][0]
    )
    assert (
        assert_ok(get_client("teacher").patch(f"{API_URL}cup/", {"name": "Final Cup"}))["slug"]
        == "cup"
    )


def test_an_entrant_cannot_use_the_organisers_actions():
    open_tournament(2)
    pupil = get_client("pupil1")
    actions = ["start", "pause", "resume", "cancel", "reveal", "retry", "seeding", "organisers"]
    actions += ["renew-invitation", "entries/bot2/withdraw", "entries/bot1/disqualify"]
    assert {pupil.post(f"{API_URL}cup/{action}/").status_code for action in actions} == {403}
    assert pupil.patch(f"{API_URL}cup/", {"name": "Mine"}).status_code == 403
    assert pupil.get(f"{API_URL}cup/desk/").status_code == 403


def test_the_script_in_the_organisers_guide_starts_a_tournament(live_server):
    need("curl", "curl")
    for name in ("house:rulebook", "house:random"):
        factories.make_bot(name)
    guide = (files("arena") / "pages/guides/organise.md").read_text()
    script = guide.split("```sh\n")[1].split("```")[0]
    secret = tokens.new_secret("spar")
    Token.objects.create(user=get_user("teacher"), name="script", digest=tokens.hash_secret(secret))
    subprocess.run(
        ["bash", "-ec", script.replace("https://arena.example", live_server.url)],
        env={"PATH": os.environ["PATH"], "TOKEN": secret},
        check=True,
    )
    tournament = advance_and_reload(Tournament.objects.get())
    assert (tournament.state, tournament.size, tournament.boards) == ("running", 2, 2)


def test_a_time_without_an_offset_is_in_the_tournaments_time_zone():
    teacher = get_client("teacher")
    settings = {"name": "Cup", "format": "swiss", "time_zone": "Asia/Tokyo"}
    created = assert_ok(teacher.post(API_URL, settings | {"starts_at": "2099-01-01T10:00"}))
    assert created["starts_at"] == "2099-01-01T01:00:00Z"
    for sent in ("2099-01-01T09:00", "2099-01-01T02:00+02:00"):
        changed = assert_ok(teacher.patch(f"{API_URL}cup/", {"deadline": sent}))
        assert changed["deadline"] == "2099-01-01T00:00:00Z"
    for invalid in ([], {"time_zone": ["Asia/Tokyo"]}, {"time_zone": "../Tokyo"}):
        assert teacher.patch(f"{API_URL}cup/", invalid).status_code == 400
    for edge in ("0001-01-01T00:00", "9999-12-31T23:59"):
        for zone in ("Asia/Tokyo", "America/Lima"):
            sent = {"starts_at": edge, "time_zone": zone}
            assert teacher.patch(f"{API_URL}cup/", sent).status_code == 400
