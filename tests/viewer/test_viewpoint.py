"""Viewed as one seat, the whole page holds only what that seat knew, at every step."""

import copy
import re

import pytest
from msgspec.structs import replace

from matches.replay import Action, ActionDetail, Playback
from spades import Rules
from tests.viewer.sample_games import end_with_fault, play_board
from viewer.cards import card_name

ONE_ROUND = "max_rounds=1"
EXCHANGE = ("blind-nil", "blind_nil=always")

# Opens every tab, and then reads the page at each step. Hidden elements are read too.
READ_EACH_STEP = """(steps) => {
  const read = READ;
  const press = (key) =>
    document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
  for (const tab of document.querySelectorAll("[role=tab]")) tab.click();
  ["ArrowRight", "Home"].forEach(press);
  return Array.from({ length: steps }, () => {
    const content = read(document.querySelector("main"));
    press("ArrowRight");
    return content;
  });
}"""
# Every distinct text and attribute. Path data is left out, because "7H" occurs in it.
TEXTS = """(main) => [...new Set([...main.querySelectorAll("*")].flatMap((element) => [
  ...[...element.childNodes].map((node) => node.nodeValue),
  ...[...element.attributes].map(({ name, value }) => name !== "d" && value),
]))].filter(Boolean).join("\\n")"""
# The slider has to span the whole game.
MARKUP = """(main) => main.outerHTML.replace(/<input type="range".*?>/, "")"""


def read_each_step(viewer, read, steps):
    return viewer.page.evaluate(READ_EACH_STEP.replace("READ", read), steps)


def list_spellings(card):
    rank = {"LS": "☆", "BS": "★"}.get(card, card[0].replace("T", "10"))
    return [card, card_name(card), rank + "♣♦♥♠"["CDHS".index(card[1])]]


CARDS = {
    spelling: card
    for card in {*Rules().deck, *Rules(jokers=True).deck}
    for spelling in list_spellings(card)
}
CARD_PATTERN = re.compile(rf"(?<!\w)(?:{'|'.join(CARDS)})(?!\w)")


def find_cards(text):
    return {CARDS[spelling] for spelling in CARD_PATTERN.findall(text)}


def add_telling_notes(replay):
    """Return a copy in which every action has a time, and a note that lists the seat's hand."""
    replay = copy.deepcopy(replay)
    playback = Playback(replay)
    for event in playback:
        if isinstance(event, Action):
            hand = playback.game.round.view(event.seat)["hand"]
            event.detail = ActionDetail(1 + len(hand), f"I hold {' '.join(hand)}")
    return replay


def list_known_cards(replay, seat):
    """Return, for each step of a game of one round, the cards in the seat's views so far."""
    playback, views = Playback(replay), []
    # Each event is yielded before it takes effect, so this is the view at the step before it.
    for _ in playback:
        views.append(repr(playback.game.round.view(seat)))
    views.append(repr(playback.game.round.view(seat)))
    known = set()
    return [known := known | find_cards(view) for view in views]


@pytest.mark.parametrize(
    ("variant", "fails_at", "seat"),
    [
        (("two",), None, 0),
        pytest.param(
            (*EXCHANGE, "jokers=true", "team_bidding=true"), None, 1, marks=pytest.mark.slow
        ),
        pytest.param(("three",), (1, "play"), 0, marks=pytest.mark.slow),
    ],
)
def test_no_text_names_a_card_that_the_seat_has_not_seen(open_viewer, variant, fails_at, seat):
    replay = add_telling_notes(play_board(*variant, ONE_ROUND, fails_at=fails_at)[0])
    known = list_known_cards(replay, seat)
    viewer = open_viewer([replay], f"seat={seat}")
    texts = read_each_step(viewer, TEXTS, len(known))
    assert [find_cards(text) for text in texts] == known
    assert "won" in viewer.text(".v-result")


@pytest.mark.slow
def test_side_by_side_names_only_the_cards_that_the_seat_saw_at_either_table(open_viewer):
    replays = [add_telling_notes(replay) for replay in play_board("two", ONE_ROUND)]
    first, second = (list_known_cards(replay, seat=1)[:32] for replay in replays)
    viewer = open_viewer(replays, "seat=1&beside=1")
    texts = read_each_step(viewer, TEXTS, len(first))
    for text, one, other in zip(texts, first, second, strict=True):
        assert one <= find_cards(text) <= one | other
    assert "The first decision that differs" in texts[-1]


def remove_details_of_others(replay, seat):
    replay = copy.deepcopy(replay)
    for record in replay.rounds:
        for action in record.actions:
            action.detail = action.detail if action.seat == seat else None
    return replay


@pytest.mark.parametrize(
    ("variant", "round_number", "action_count"),
    [
        (("classic",), 1, 22),
        pytest.param(EXCHANGE, 2, 9, marks=pytest.mark.slow),
    ],
)
def test_the_page_does_not_depend_on_later_events_or_on_other_seats_notes_and_times(
    open_viewer, variant, round_number, action_count
):
    replays = [add_telling_notes(replay) for replay in play_board(*variant)]
    shortened = [
        remove_details_of_others(end_with_fault(replay, round_number, action_count), seat=0)
        for replay in replays
    ]
    earlier_steps = sum(len(record.actions) + 2 for record in replays[0].rounds[: round_number - 1])
    steps = earlier_steps + action_count + 1
    whole, short = (
        read_each_step(open_viewer(games, "seat=0&beside=1"), MARKUP, steps)
        for games in (replays, shortened)
    )
    for step, (one, other) in enumerate(zip(whole, short, strict=True)):
        assert one.split("<") == other.split("<"), step
    assert len(set(whole)) == steps


def test_a_hidden_choice_is_not_a_difference_and_a_new_viewpoint_leaves_nothing_behind(open_viewer):
    replay = play_board("two", ONE_ROUND)[0]
    record = replay.rounds[0]
    first, *later = record.actions
    opposite = replace(first, action="keep" if first.action == "discard" else "discard")
    other = replace(replay, table=1, rounds=[replace(record, actions=[opposite, *later])])
    games = [end_with_fault(game, 1, 6) for game in (replay, other)]
    viewer = open_viewer(games, "beside=1")
    viewer.press("ArrowRight")
    assert viewer.text(".v-difference small") == "The first decision that differs"

    viewer.page.get_by_label("Hands shown").select_option(index=2 - first.seat)
    assert viewer.text(".v-difference").endswith("has seen no difference.")
    offered = record.deck[2]
    assert find_cards(viewer.page.locator("main").evaluate(TEXTS)) == {offered}


def test_the_details_of_a_fault_are_shown_only_to_the_seat_that_made_it(open_viewer):
    replay = end_with_fault(play_board()[0], 1, 4)
    fault = replay.result.faults[0]
    viewer = open_viewer([replay], f"round=1&step=5&seat={fault.seat}")
    assert viewer.text(".v-faults span") == fault.message
    viewer.page.get_by_label("Hands shown").select_option(index=1 + (fault.seat + 1) % 4)
    assert viewer.text(".v-faults span").endswith("The bot crashed when asked to play.")
