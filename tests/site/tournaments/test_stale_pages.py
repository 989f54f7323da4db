"""An organiser's or entrant's form, submitted from a page that is out of date."""

import html
import re

import pytest

from arena.tournaments.models import Tournament
from arena.tournaments.services.invitations import renew_invitation
from arena.tournaments.services.seeding import set_manual_seeding
from arena.tournaments.services.settings import change_settings
from arena.tournaments.services.start import request_start
from tests.site import factories
from tests.site.tournaments.helpers import (
    advance_and_reload,
    get_entry,
    get_playing_matches,
    get_user,
    open_tournament,
    play_to_end,
    start_tournament,
)
from tests.site.tournaments.test_settings import FORM

CUP = "/tournaments/cup/"
MANAGE = CUP + "manage/"
SETTINGS = MANAGE + "settings/"


def open_form(client, page, action=None):
    """Open a page, and return a function that submits one of its forms as a browser would."""
    return read_form(client, client.get(page), page, action)


def read_form(client, response, page, action=None):
    opening = f'action="{action}"' if action else 'class="[^"]*form'
    main = response.text.partition("<main")[2]
    form = re.search(rf"<form[^>]*{opening}.*?</form>", main, re.DOTALL).group()
    hidden = dict(re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', html.unescape(form)))
    referer = {"Referer": f"http://testserver{page}"}
    return lambda **data: client.post(action or page, hidden | data, headers=referer, follow=True)


def start(tournament):
    request_start(tournament, tournament.creator)
    return advance_and_reload(tournament)


def test_settings_from_before_the_start_are_refused_and_the_text_is_kept(teacher):
    tournament = open_tournament(2)
    submit = open_form(teacher, SETTINGS)
    start(tournament)
    response = submit(**FORM, description="Prizes")
    assert "Nothing was saved, because the tournament started" in response.text
    assert "Prizes" in response.text
    assert Tournament.objects.values_list("boards", "description").get() == (1, "")
    again = read_form(teacher, response, SETTINGS)(name="Cup", public=True, description="Prizes")
    assert "The settings have been saved." in again.text
    assert Tournament.objects.get().description == "Prizes"


def test_a_script_that_posts_all_settings_after_the_start_is_told_what_was_saved(teacher):
    start_tournament(2)
    page = teacher.post(SETTINGS, FORM | {"name": "Shield"}, follow=True).text
    assert "so only the name, the description" in page
    assert Tournament.objects.values_list("name", "boards").get() == ("Shield", 1)


def test_settings_do_not_undo_another_organisers_change_unasked(teacher):
    tournament = open_tournament(0)
    submit = open_form(teacher, SETTINGS)
    change_settings(tournament, tournament.creator, {"boards": 50, "seeding": "elo"})
    response = submit(**FORM)
    assert "This was changed to “By Elo rating”" in response.text
    assert "50" in response.context["form"].errors["boards"][0]
    assert Tournament.objects.get().boards == 50
    read_form(teacher, response, SETTINGS)(**FORM)
    assert Tournament.objects.get().boards == FORM["boards"]


def test_a_seeding_is_refused_after_another_seeding_but_not_after_a_new_entry(teacher):
    tournament = open_tournament(2)
    submit = open_form(teacher, MANAGE + "seeding/")
    set_manual_seeding(tournament, tournament.creator, ["bot2", "bot1"])
    response = submit(bots="bot1 bot2")
    assert "the seeding was changed after you opened" in response.text
    assert get_entry(tournament, 2).manual_seed == 1
    tournament.entries.create(bot=factories.make_bot("late"))
    response = read_form(teacher, response, MANAGE + "seeding/")(bots="bot1 bot2")
    assert "Your list left out 1 bot" in response.text
    assert get_entry(tournament, 1).manual_seed == 1


@pytest.mark.parametrize(
    ("action", "change", "field"),
    [
        ("start", lambda t: change_settings(t, t.creator, {"format": "swiss"}), "starts_at"),
        ("cancel", start, "state"),
        ("renew-invitation", lambda t: renew_invitation(t, t.creator), "invitation_number"),
    ],
)
def test_an_action_works_only_from_a_current_page(teacher, action, change, field):
    tournament, stored = open_tournament(2), Tournament.objects.values_list(field)
    submit = open_form(teacher, MANAGE, f"{MANAGE}{action}/")
    change(tournament)
    before = stored.get()
    assert "this page was out of date" in submit().text
    assert stored.get() == before
    open_form(teacher, MANAGE, f"{MANAGE}{action}/")()
    assert stored.get() != before


def test_a_second_order_to_play_again_does_not_void_the_new_match(teacher):
    tournament = start_tournament(2)
    first, second = (open_form(teacher, MANAGE + "matches/", MANAGE + "play-again/") for _ in "12")
    (voided,) = get_playing_matches(tournament)
    first(reason="Power cut.")
    (new,) = get_playing_matches(advance_and_reload(tournament))
    assert "this page was out of date" in second(reason="No power.").text
    assert get_playing_matches(advance_and_reload(tournament)) == [new] != [voided]


def test_two_pages_that_offer_the_same_round_reveal_only_that_one(teacher):
    play_to_end(start_tournament(hold_back=True))
    first, second = (open_form(teacher, MANAGE, MANAGE + "reveal/") for _ in "12")
    assert "already been revealed" not in first().text
    assert "already been revealed" in second().text
    assert Tournament.objects.get().revealed == 1


def test_a_second_pause_leaves_the_tournament_paused(teacher):
    start_tournament(2)
    first, second = (open_form(teacher, MANAGE, MANAGE + "pause/") for _ in "12")
    first()
    assert "The tournament is paused" in second().text
    assert Tournament.objects.get().state == "paused"


def test_a_withdrawal_that_promised_a_way_back_is_refused_after_the_start(client):
    tournament, page = open_tournament(2), CUP + "entrants/bot1/"
    client.force_login(get_user("pupil1"))
    submit = open_form(client, page, page + "withdraw/")
    start(tournament)
    assert "this page was out of date" in submit().text
    assert get_entry(tournament, 1).state == "entered"
    open_form(client, page, page + "withdraw/")()
    assert get_entry(tournament, 1).state == "withdrawn"
