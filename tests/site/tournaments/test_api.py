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

ALL = "/api/v1/tournaments/"


def as_(name):
    client = APIClient()
    client.default_format = "json"
    client.force_authenticate(get_user(name))
    return client


def ok(answer):
    assert answer.status_code in (200, 201), answer.text
    return answer.json()


def test_a_whole_private_contest_is_run_through_the_api():
    teacher, helper = as_("teacher"), as_("helper")
    settings = {"name": "Cup", "format": "round-robin", "top": 2, "rules": {"max_rounds": 1}}
    made = ok(teacher.post(ALL, settings | {"public": False, "hold_back": True}))
    cup = f"{ALL}{made['slug']}/"
    assert ok(teacher.patch(cup, {"boards": 1}))["public"] is False
    ok(teacher.post(f"{cup}organisers/", {"username": "helper"}))
    ok(helper.post(f"{cup}renew-invitation/"))
    code = ok(helper.get(f"{cup}desk/"))["invitation"].split("/")[-2]
    for name in ("ann", "bob", "cy"):
        factories.make_bot(f"{name}.bot", get_user(name))
        assert as_(name).post(f"{cup}entries/", {"bot": f"{name}.bot"}).status_code == 404
        ok(as_(name).post(f"{cup}accept/", {"code": code}))
        assert ok(as_(name).post(f"{cup}entries/", {"bot": f"{name}.bot"}))["status"] == "checking"
    ok(helper.post(f"{cup}entries/", {"bot": factories.make_bot("house:random").name}))
    ok(helper.post(f"{cup}seeding/", {"bots": ["bob.bot", "ann.bot", "cy.bot"]}))
    assert ok(helper.get(f"{cup}desk/"))["seconds_left"] > 0
    ok(helper.post(f"{cup}start/"))
    factories.pass_checks()
    tournament = advance_and_reload(Tournament.objects.get())

    assert ok(helper.post(f"{cup}pause/"))["state"] == "paused"
    ok(helper.post(f"{cup}fixtures/round-1-2/play-again/", {"reason": "A test."}))
    ok(as_("cy").post(f"{cup}entries/cy.bot/withdraw/"))
    ok(helper.post(f"{cup}entries/house:random/disqualify/", {"reason": "Too random."}))
    ok(helper.post(f"{cup}resume/"))
    ok(teacher.delete(f"{cup}organisers/helper/"))
    play_to_end(advance_and_reload(tournament))
    assert len(ok(teacher.get(f"{cup}fixtures/?everything=true"))["results"]) == 7
    states = [ok(teacher.post(f"{cup}reveal/"))["state"] for _ in range(4)]
    assert states == ["running", "running", "running", "finished"]

    standings = ok(as_("ann").get(f"{cup}standings/"))["results"]
    assert [line["bot"] for line in standings] == ["bob.bot", "ann.bot", "cy.bot", "house:random"]
    final = ok(as_("ann").get(f"{cup}fixtures/?bot=ann.bot"))["results"][-1]
    assert (final["title"], [side["wins"] for side in final["sides"]]) == ("Final", [2, 0])
    reasons = {deed["reason"] for deed in ok(as_("ann").get(f"{cup}record/"))["results"]}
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
def test_bad_settings_are_refused_by_name(options, field):
    answer = as_("teacher").post(ALL, {"name": "Cup"} | options)
    assert (answer.status_code, list(answer.json())) == (400, [field])


def test_a_form_that_names_only_the_essentials_gets_the_defaults():
    made = ok(as_("teacher").post(ALL, {"name": "Cup", "format": "swiss"}, format="multipart"))
    assert (made["public"], made["open_entry"], made["boards"]) == (True, True, 10)


def test_after_the_start_only_what_cannot_change_a_result_may_change():
    start_tournament()
    assert "too late" in as_("teacher").patch(f"{ALL}cup/", {"boards": 3}).json()["boards"][0]
    assert ok(as_("teacher").patch(f"{ALL}cup/", {"name": "Final Cup"}))["slug"] == "cup"


def test_an_entrant_is_no_organiser():
    open_tournament(2)
    pupil = as_("pupil1")
    acts = ["start", "pause", "resume", "cancel", "reveal", "retry", "seeding", "organisers"]
    acts += ["renew-invitation", "entries/bot2/withdraw", "entries/bot1/disqualify"]
    assert {pupil.post(f"{ALL}cup/{act}/").status_code for act in acts} == {403}
    assert pupil.patch(f"{ALL}cup/", {"name": "Mine"}).status_code == 403
    assert pupil.get(f"{ALL}cup/desk/").status_code == 403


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
    teacher = as_("teacher")
    settings = {"name": "Cup", "format": "swiss", "time_zone": "Asia/Tokyo"}
    made = ok(teacher.post(ALL, settings | {"starts_at": "2099-01-01T10:00"}))
    assert made["starts_at"] == "2099-01-01T01:00:00Z"
    for sent in ("2099-01-01T09:00", "2099-01-01T02:00+02:00"):
        changed = ok(teacher.patch(f"{ALL}cup/", {"deadline": sent}))
        assert changed["deadline"] == "2099-01-01T00:00:00Z"
    for nonsense in ([], {"time_zone": ["Asia/Tokyo"]}, {"time_zone": "../Tokyo"}):
        assert teacher.patch(f"{ALL}cup/", nonsense).status_code == 400
    for edge in ("0001-01-01T00:00", "9999-12-31T23:59"):
        for zone in ("Asia/Tokyo", "America/Lima"):
            sent = {"starts_at": edge, "time_zone": zone}
            assert teacher.patch(f"{ALL}cup/", sent).status_code == 400
