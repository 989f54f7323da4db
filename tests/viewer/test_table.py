"""Compares what the viewer draws on the table with the engine's state."""

import pytest

from tests.viewer.sample_games import make_game_without_deal, play_board
from tests.viewer.viewer_page import expected_tables, find_serious_violations

ONE_ROUND = "max_rounds=1"
VARIANTS = {
    "classic": ("classic",),
    "blind nil": ("blind-nil", "blind_nil=always", ONE_ROUND),
    "team bidding, jokers and blind nil": (
        "team-bid",
        "jokers=true",
        "blind_nil=always",
        ONE_ROUND,
    ),
    "solo": ("solo", ONE_ROUND),
    "three": ("three", ONE_ROUND),
    "two": ("two", ONE_ROUND),
}

# The cards whose rank or suit, in the top left corner, is under something else or off the felt.
FIND_COVERED_CARDS = """() => [...document.querySelectorAll(".v-table:not([hidden]) [data-card]")]
  .filter((card) => /^(hand|discards)/.test(card.dataset.pile))
  .filter((card) => {
    const { left, top, width, height } = card.getBoundingClientRect();
    const hit = (x, y) => document.elementFromPoint(left + x * width, top + y * height);
    return ![hit(0.08, 0.08), hit(0.22, 0.3)].every((element) => card.contains(element));
  })
  .map((card) => card.dataset.card)"""


def mark_slow_except(variants, *quick):
    return [
        name if name in quick else pytest.param(name, marks=pytest.mark.slow) for name in variants
    ]


@pytest.mark.parametrize(
    "variant", mark_slow_except(VARIANTS, "team bidding, jokers and blind nil", "two")
)
def test_every_step_matches_the_engine_with_all_hands_and_for_one_seat(open_viewer, variant):
    replay = play_board(*VARIANTS[variant])[0]
    viewer = open_viewer([replay])
    tables = expected_tables(replay)
    assert viewer.step_through(len(tables)) == tables
    assert viewer.index == len(tables) - 1

    viewer.page.get_by_label("Hands shown").select_option(index=2)
    viewer.page.get_by_label("Position").fill("0")
    # Stop at the third trick, because a variant hides nothing new after that.
    steps = len(replay.rounds[0].actions) - (replay.rules.tricks - 3) * replay.rules.seats
    assert viewer.step_through(steps) == expected_tables(replay, seat=1)[:steps]


def test_the_variants_include_every_kind_of_decision():
    games = [play_board(*variant)[0] for variant in VARIANTS.values()]
    kinds = {action.type for game in games for action in game.rounds[0].actions}
    assert kinds == {"draw", "blind", "sure", "maybe", "nil", "bid", "pass", "play"}


def test_one_seat_is_not_told_in_words_what_it_did_not_see(open_viewer):
    viewer = open_viewer(play_board("two", ONE_ROUND)[:1], "round=1&step=2&seat=0")
    calls = viewer.tab("Round").locator("li button:visible").all_inner_texts()
    assert "North draws a card" in calls
    assert len(calls) == 2
    assert (
        "North (bold-bidder) has not bid and has taken 0 tricks. It holds 1 card."
        in viewer.text(".v-description")
    )


def test_speech_bubbles_stay_on_the_table_until_the_first_lead(open_viewer):
    replay = play_board("team-bid", ONE_ROUND)[0]
    sure, maybe = replay.rounds[0].actions[:2]
    viewer = open_viewer([replay], "round=1&step=2")
    assert viewer.text(".v-speech-bubble") == f"{sure.action} sure\n{maybe.action} maybe"
    viewer.page.goto(viewer.page.url.replace("step=2", "step=20"))
    viewer.page.wait_for_selector(".v-speech-bubble", state="detached")


@pytest.mark.parametrize("variant", mark_slow_except(["three", "two", "classic"], "three"))
def test_every_card_can_be_read_on_a_phone_and_on_a_desktop(open_viewer, variant):
    replays = play_board(*VARIANTS[variant])
    viewer = open_viewer(replays, "round=1&step=26" if variant == "two" else "round=1")
    for width, layout in (375, "narrow"), (1280, "wide"):
        viewer.page.set_viewport_size({"width": width, "height": 900})
        viewer.page.wait_for_selector(f".v-felt[data-layout={layout}]")
        assert viewer.page.evaluate(FIND_COVERED_CARDS) == []
        assert viewer.page.evaluate("document.documentElement.scrollWidth") == width


def test_a_card_travels_to_the_trick_and_on_to_its_winner_unless_motion_is_reduced(open_viewer):
    replay = play_board()[0]
    viewer = open_viewer([replay], "round=1&step=4", motion="no-preference")
    card = viewer.page.locator(f"[data-card='{replay.rounds[0].actions[4].action}']")
    step = """(card) => {
      document.querySelector("[aria-label='Next action']").click();
      return card.getAnimations().map((animation) => animation.transitionProperty);
    }"""
    assert "translate" in card.evaluate(step)

    viewer.page.emulate_media(reduced_motion="reduce")
    viewer.press("ArrowDown")
    winner = viewer.page.locator(f"[data-seat='{viewer.table()['due'][0]}']")
    assert card.evaluate(step) == []
    centre = "(e) => (({ x, y, width, height }) => [x + width / 2, y + height / 2])"
    centre += "(e.getBoundingClientRect())"
    assert card.evaluate(centre) == pytest.approx(winner.evaluate(centre), abs=1)


def test_the_four_colour_deck_gives_each_suit_a_colour_and_is_remembered(open_viewer):
    viewer = open_viewer(play_board())
    colours = """() => new Set([...document.querySelectorAll("[data-card]")]
      .map((card) => getComputedStyle(card).color)).size"""
    assert viewer.page.evaluate(colours) == 2
    viewer.click("Four colours")
    viewer.page.reload()
    viewer.page.wait_for_selector("[data-card]")
    assert viewer.page.evaluate(colours) == 4
    viewer.press("c")
    assert viewer.page.evaluate(colours) == 2


def test_a_game_that_ended_before_the_deal_shows_an_empty_table_and_the_fault(open_viewer):
    viewer = open_viewer([make_game_without_deal()])
    viewer.press("End")
    assert viewer.table()["piles"] == {}
    assert viewer.page.locator(".v-card:visible").count() == 0
    assert viewer.text(".v-narration") == "West makes a fault. The bot did not start."


@pytest.mark.parametrize(
    ("scheme", "width", "fragment", "panel"),
    [
        ("light", 1280, "round=1&step=57&beside=1", "Round"),
        pytest.param("dark", 375, "round=1&step=3", "Moments", marks=pytest.mark.slow),
    ],
)
def test_axe_finds_no_serious_violation(open_viewer, scheme, width, fragment, panel):
    viewer = open_viewer(play_board(fails_at=(2, "play")), fragment, scheme=scheme, width=width)
    viewer.tab(panel)
    assert find_serious_violations(viewer.page) == []
