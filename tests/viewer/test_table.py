"""What is on the table, against the engine."""

import pytest

from tests.viewer.sample_games import play_board, silent_board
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
COVERED = """() => [...document.querySelectorAll(".v-table:not([hidden]) [data-card]")]
  .filter((card) => /^(hand|discards)/.test(card.dataset.pile))
  .filter((card) => {
    const { left, top, width, height } = card.getBoundingClientRect();
    const hit = (x, y) => document.elementFromPoint(left + x * width, top + y * height);
    return ![hit(0.08, 0.08), hit(0.22, 0.3)].every((element) => card.contains(element));
  })
  .map((card) => card.dataset.card)"""


@pytest.mark.parametrize("variant", VARIANTS)
def test_every_step_shows_what_the_engine_has_with_all_hands_open_and_for_one_seat(show, variant):
    replay = play_board(*VARIANTS[variant])[0]
    screen = show([replay])
    tables = expected_tables(replay)
    assert screen.walk(len(tables)) == tables
    assert screen.index == len(tables) - 1

    screen.page.get_by_label("Hands shown").select_option(index=2)
    screen.page.get_by_label("Position").fill("0")
    # To the third trick: all that a variant hides comes before that.
    steps = len(replay.rounds[0].actions) - (replay.rules.tricks - 3) * replay.rules.seats
    assert screen.walk(steps) == expected_tables(replay, seat=1)[:steps]


def test_the_games_above_hold_every_kind_of_decision():
    games = [play_board(*variant)[0] for variant in VARIANTS.values()]
    kinds = {action.type for game in games for action in game.rounds[0].actions}
    assert kinds == {"draw", "blind", "sure", "maybe", "nil", "bid", "pass", "play"}


def test_one_seat_is_not_told_in_words_what_it_did_not_see(show):
    screen = show(play_board("two", ONE_ROUND)[:1], "round=1&step=2&seat=0")
    calls = screen.tab("Round").locator("li button:visible").all_inner_texts()
    assert "North draws a card" in calls
    assert len(calls) == 2
    assert "North, bold-bidder: no bid, 0 tricks taken. Holds 1 card." in screen.text(
        ".v-description"
    )


def test_the_talk_stands_on_the_table_until_the_first_lead(show):
    replay = play_board("team-bid", ONE_ROUND)[0]
    sure, maybe = replay.rounds[0].actions[:2]
    screen = show([replay], "round=1&step=2")
    assert screen.text(".v-call") == f"{sure.action} sure\n{maybe.action} maybe"
    screen.page.goto(screen.page.url.replace("step=2", "step=20"))
    screen.page.wait_for_selector(".v-call", state="detached")


@pytest.mark.parametrize("variant", ["three", "two", "classic"])
def test_every_card_can_be_read_on_a_phone_and_on_a_desk(show, variant):
    replays = play_board(*VARIANTS[variant])
    screen = show(replays, "round=1&step=26" if variant == "two" else "round=1")
    for width, layout in (375, "narrow"), (1280, "wide"):
        screen.page.set_viewport_size({"width": width, "height": 900})
        screen.page.wait_for_selector(f".v-felt[data-layout={layout}]")
        assert screen.page.evaluate(COVERED) == []
        assert screen.page.evaluate("document.documentElement.scrollWidth") == width


def test_a_card_travels_to_the_trick_and_on_to_its_winner_unless_motion_is_reduced(show):
    replay = play_board()[0]
    screen = show([replay], "round=1&step=4", motion="no-preference")
    card = screen.page.locator(f"[data-card='{replay.rounds[0].actions[4].action}']")
    step = """(card) => {
      document.querySelector("[aria-label='Next action']").click();
      return card.getAnimations().map((animation) => animation.transitionProperty);
    }"""
    assert "translate" in card.evaluate(step)

    screen.page.emulate_media(reduced_motion="reduce")
    screen.press("ArrowDown")
    winner = screen.page.locator(f"[data-seat='{screen.table()['due'][0]}']")
    assert card.evaluate(step) == []
    centre = "(e) => (({ x, y, width, height }) => [x + width / 2, y + height / 2])"
    centre += "(e.getBoundingClientRect())"
    assert card.evaluate(centre) == pytest.approx(winner.evaluate(centre), abs=1)


def test_the_four_colour_deck_gives_each_suit_its_own_and_is_remembered(show):
    screen = show(play_board())
    colours = """() => new Set([...document.querySelectorAll("[data-card]")]
      .map((card) => getComputedStyle(card).color)).size"""
    assert screen.page.evaluate(colours) == 2
    screen.click("Four colours")
    screen.page.reload()
    screen.page.wait_for_selector("[data-card]")
    assert screen.page.evaluate(colours) == 4
    screen.press("c")
    assert screen.page.evaluate(colours) == 2


def test_a_game_that_ended_before_the_deal_shows_an_empty_table_and_the_fault(show):
    screen = show([silent_board()])
    screen.press("End")
    assert screen.table()["piles"] == {}
    assert screen.page.locator(".v-card:visible").count() == 0
    assert screen.text(".v-said") == "West faults. The bot did not start."


@pytest.mark.parametrize(
    ("scheme", "width", "fragment", "panel"),
    [
        ("light", 1280, "round=1&step=57&beside=1", "Round"),
        ("dark", 375, "round=1&step=3", "Moments"),
    ],
)
def test_axe_finds_no_serious_fault(show, scheme, width, fragment, panel):
    screen = show(play_board(fails_at=(2, "play")), fragment, scheme=scheme, width=width)
    screen.tab(panel)
    assert find_serious_violations(screen.page) == []
