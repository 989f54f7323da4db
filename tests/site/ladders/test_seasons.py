import re

import pytest

from arena.common.exceptions import UserError
from arena.games.models import Match
from arena.ladders.models import Ladder
from arena.ladders.services import entries, moderation, seasons
from arena.ladders.tasks import advance_ladders
from tests.site import factories
from tests.site.ladders.ladder_helpers import (
    add_bot,
    claim_first_job,
    get_bot,
    get_published_ratings,
    get_standings,
    get_unfinished_matches,
    play_rated_match,
    update_ladders,
)
from tests.site.ladders.reference_ratings import recompute_ratings

API = "/api/v1/ladders/"


@pytest.fixture
def operator(client, db):
    user = factories.make_user("operator", is_staff=True)
    client.force_login(user)
    return user


def post(client, path, **data):
    return client.post(API + path, data, content_type="application/json")


def test_an_operator_opens_a_ladder_with_its_own_rules_and_clock(ladder, client, operator):
    response = post(client, "", name="Blitz på 200", rules={"target": 200}, clock={"move_ms": 5})
    assert (response.status_code, response.json()["slug"]) == (201, "blitz-pa-200")
    update_ladders()
    factories.make_worker(slots=20)
    advance_ladders()
    match = Ladder.objects.get(slug="blitz-pa-200").venue.matches.first()
    assert (match.rules.target, match.clock.move_ms) == (200, 5)


@pytest.mark.parametrize(
    ("data", "field", "message"),
    [
        ({"name": "Classic"}, "name", "taken"),
        ({"name": "New"}, "name", "taken"),
        ({"name": "Odd", "rules": {"table": "three", "team_bidding": True}}, "rules", "partners"),
    ],
)
def test_an_invalid_ladder_is_rejected(client, operator, data, field, message):
    response = post(client, "", **data)
    assert response.status_code == 400 and message in response.json()[field][0]


def test_the_form_opens_a_ladder_and_rejects_a_duplicate_name(client, operator):
    data = {"name": "Quick", "rules": "two", "clock_move_ms": 10, "clock_bank_ms": 100}
    assert client.post("/ladders/new/", data).url == "/ladders/quick/"
    assert "is taken" in client.post("/ladders/new/", data).text
    assert Ladder.objects.get().rules.name == "two"


def test_voiding_a_match_undoes_all_its_effects(ladder, client, operator):
    add_bot(ladder, "mine")
    play_rated_match(ladder, "house:rulebook", "mine", boards=2)

    def read_ladder_state():
        entry = client.get(API + "classic/entries/mine/").json()
        return (
            get_published_ratings(ladder),
            entry["opponents"],
            entry["totals"],
            Ladder.objects.get().games,
        )

    before = read_ladder_state()
    match = play_rated_match(
        ladder,
        "mine",
        "house:random",
        strategies=[factories.crashing_strategy, factories.sensible_strategy],
    )
    assert read_ladder_state() != before
    data = {"act": "void", "void-match": match.pk, "void-reason": "A broken <worker>."}
    client.post("/ladders/classic/operate/", data)
    update_ladders()
    assert read_ladder_state() == before
    assert "A broken &lt;worker&gt;." in client.get("/ladders/classic/record/").text
    assert "has already been voided" in client.post("/ladders/classic/operate/", data).text


def test_voiding_a_match_before_it_is_counted_subtracts_nothing(ladder, operator):
    play_rated_match(ladder, "house:rulebook", "house:random")
    before = get_published_ratings(ladder)
    bots = [get_bot(ladder, name) for name in ("house:random", "house:rulebook")]
    match = factories.play_match(
        factories.make_match(*bots, rules=ladder.rules, venue=ladder.venue)
    )
    moderation.void_match(operator, ladder, match.pk, "Too soon.")
    update_ladders()
    assert get_published_ratings(ladder) == before


def test_a_disqualified_bot_has_all_its_matches_voided_and_cannot_return(ladder, client, operator):
    cheat = add_bot(ladder, "cheat")
    play_rated_match(ladder, "house:rulebook", "house:random")
    before = get_standings(client)["house:random"]
    play_rated_match(ladder, cheat, "house:random", boards=2)
    playing = factories.make_match(cheat, get_bot(ladder, "house:random"), venue=ladder.venue)
    claim_first_job(playing)

    assert post(client, "classic/disqualify/", bot="cheat", reason="Collusion.").status_code == 204
    factories.make_version(cheat)
    update_ladders()
    assert "cheat" not in get_standings(client)
    assert get_standings(client)["house:random"] == before
    assert get_published_ratings(ladder) == recompute_ratings(ladder)
    assert Match.objects.get(pk=playing.pk).state == Match.State.CANCELLED
    assert client.get(API + "classic/record/").json()["results"][0]["reason"] == "Collusion."
    assert "disqualified" in cheat.owners.get().notices.get().text
    entries.withdraw_entry(cheat.entries.get())
    with pytest.raises(UserError, match="Collusion"):
        entries.enter_bot(ladder, cheat)


def test_the_anchor_cannot_be_disqualified_and_every_action_needs_a_reason(
    ladder, client, operator
):
    assert (
        "measured from it"
        in post(client, "classic/disqualify/", bot="house:rulebook", reason="x").text
    )
    assert "reason" in post(client, "classic/disqualify/", bot="house:random").json()
    assert "reason" in post(client, "classic/void/", match=1).json()
    assert "reason" in post(client, "classic/close/", reason=" ").json()


def test_closing_a_standard_ladder_keeps_its_standings_and_opens_a_new_season(
    ladder, client, operator
):
    bot = add_bot(ladder, "mine")
    play_rated_match(ladder, bot, "house:rulebook")
    final = get_standings(client)
    factories.make_worker()
    advance_ladders()
    assert get_unfinished_matches()

    assert post(client, "classic/close/", reason="Spring.").json()["slug"] == "classic-season-1"
    assert get_unfinished_matches() == []
    factories.make_version(bot)
    update_ladders()
    advance_ladders()
    assert get_standings(client, "classic-season-1") == final
    assert (get_standings(client)["mine"]["version"], get_standings(client)["mine"]["games"]) == (
        2,
        0,
    )
    assert {match.venue.ladder.slug for match in get_unfinished_matches()} == {"classic"}
    with pytest.raises(UserError, match="finished season"):
        entries.enter_bot(ladder, bot)
    assert "Classic, season 1" in client.get("/ladders/").text


def test_a_disqualified_house_bot_stays_out_next_season_and_after_a_restart(
    ladder, client, operator
):
    moderation.disqualify_bot(operator, ladder, "house:random", "It is noise.")
    seasons.close_season(operator, ladder, "Spring.")
    seasons.open_standard_ladders()
    update_ladders()
    assert list(get_standings(client)) == ["house:rulebook"]
    entry = client.get(API + "classic/entries/house:random/").json()
    assert (entry["state"], entry["reason"]) == ("disqualified", "It is noise.")


def test_only_a_bot_that_has_played_can_be_the_leader_or_winner(ladder, client, operator):
    def get_leaders():
        return re.findall(r"<dt>(Leader|Winner)</dt><dd>(.*?)</dd>", client.get("/ladders/").text)

    assert get_leaders() == [("Leader", "Nobody yet")]
    match = play_rated_match(ladder, add_bot(ladder, "mine"), "house:random")
    seasons.close_season(operator, ladder, "Spring.")
    update_ladders()
    assert get_leaders() == [("Leader", "Nobody yet"), ("Winner", "mine")]
    moderation.void_match(operator, ladder, match.pk, "A broken worker.")
    update_ladders()
    assert get_leaders() == [("Leader", "Nobody yet"), ("Winner", "Nobody")]
    rows = client.get("/ladders/classic-season-1/").context["rows"]
    assert {row["rank"] for row in rows} == {"\N{EN DASH}"}


@pytest.mark.parametrize("path", ["", "classic/close/", "classic/void/", "classic/disqualify/"])
def test_only_operators_can_manage_ladders(ladder, client, path):
    client.force_login(factories.make_user())
    assert post(client, path, name="x", reason="x", bot="house:random", match=1).status_code == 403


def test_the_manage_page_disqualifies_a_bot_and_closes_the_season(ladder, client, operator):
    add_bot(ladder, "cheat")
    data = {"act": "disqualify", "disqualify-bot": "cheat", "disqualify-reason": "Collusion."}
    page = client.post("/ladders/classic/operate/", data, follow=True)
    assert "cheat is disqualified" in page.text and "Collusion." in page.text
    data = {"act": "close", "close-reason": "Spring."}
    page = client.post("/ladders/classic/operate/", data, follow=True)
    assert page.redirect_chain == [("/ladders/classic-season-1/", 302)]
    assert "The season is closed" in page.text and "Spring." in page.text
