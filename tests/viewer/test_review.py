"""A finished review in an exported page."""

import re
from copy import deepcopy

import pytest
from msgspec.structs import replace
from playwright.sync_api import expect

from matches.replay import ActionDetail
from tests.viewer.sample_games import (
    STEPS_PER_ROUND,
    end_with_fault,
    make_game_without_deal,
    play_board,
)
from tests.viewer.sample_reviews import list_choices, make_review
from tests.viewer.test_table import ONE_ROUND, VARIANTS
from tests.viewer.test_viewpoint import (
    MARKUP,
    TEXTS,
    find_cards,
    list_known_cards,
    read_each_step,
)
from tests.viewer.viewer_page import find_serious_violations
from viewer.cards import card_name
from viewer.frames import STAND_IN_NOTE

READ_EACH_MISTAKE = """(count) => Array.from({ length: count }, () => {
  document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "k", bubbles: true }));
  const all = (selector) => [...document.querySelectorAll(selector)];
  return {
    step: document.querySelector("[type=range]").valueAsNumber,
    rows: all(".v-values tbody tr").length,
    valued: all(".v-card-value").map((label) => label.dataset.for).sort(),
    isMarked: all(".v-felt .v-mark").length > 0,
    text: all(".v-verdict, .v-values, .v-verdict-line").map((each) => each.textContent).join(" "),
  };
})"""


def find_lead(replay, round_number):
    """Return the index of a round's first card."""
    return [action.type for action in replay.rounds[round_number - 1].actions].index("play")


@pytest.fixture
def marked():
    """A classic game in which the first two bids and round 2's first lead are marked."""
    replay = play_board()[0]
    return replay, make_review(replay, {(1, 0): "inaccuracy", (1, 1): "mistake", (2, 4): "blunder"})


@pytest.mark.parametrize("variant", ["team bidding, jokers and blind nil", "solo", "two"])
def test_every_kind_of_decision_shows_each_legal_action_and_the_best(open_viewer, variant):
    replay = play_board(*VARIANTS[variant])[0]
    lead = find_lead(replay, 1)
    choices = [each for each in list_choices(replay) if each[0] == 1 and each[1] <= lead + 4]
    viewer = open_viewer([replay], reviews={0: make_review(replay, "blunder")})
    shown = viewer.page.evaluate(READ_EACH_MISTAKE, len(choices))
    for (_, index, action, legal), seen in zip(choices, shown, strict=True):
        assert (seen["step"], seen["rows"]) == (index + 1, len(legal))
        assert "It cost about 120 points (±\xa02). The best choice was" in seen["text"]
        assert not re.search("undefined|null|NaN|_|object", seen["text"])
        assert seen["isMarked"] or action.type in ("draw", "pass")
        if action.type in ("play", "pass"):
            best = next(card for card in legal if card != action.action)
            assert f"The best choice was the {card_name(best)}." in seen["text"]
            assert seen["valued"] == sorted(
                set(legal) - {action.action if action.type == "play" else None}
            )


def test_keys_buttons_and_marks_go_to_the_mistakes_of_all_players_or_one(open_viewer, marked):
    replay, review = marked
    viewer = open_viewer([replay], reviews={0: review})
    page, blunder = viewer.page, STEPS_PER_ROUND + 5
    assert [viewer.press(key) for key in "kkkkjjj"] == [1, 2, blunder, blunder, 2, 1, 1]
    expect(page.get_by_role("button", name="Previous mistake")).to_be_disabled()
    assert viewer.click("Next mistake") == 2
    expect(page.locator(".v-speech-bubble .v-mark")).to_have_count(2)
    assert "Mistake. It cost about 30 points" in viewer.text(".viewer > [role=status]")

    page.locator(".v-timeline-marks [data-mark=blunder]").click()
    assert viewer.index == blunder
    expect(page.locator(".v-seats > .v-mark")).to_have_text("??")
    expect(viewer.tab("Round").locator(".v-mark")).to_have_text("??")
    page.locator(".v-chart-mark[data-mark=mistake]").click()
    assert viewer.index == 2
    expect(page.locator(".v-verdict h2")).to_be_visible()
    page.locator("[data-chart=chance] svg").click()
    assert abs(viewer.index - STEPS_PER_ROUND) < 4

    seat = replay.rounds[0].actions[0].seat
    page.get_by_label("Whose mistakes").select_option(index=seat + 1)
    assert viewer.press("j") == 1
    expect(page.locator(".v-timeline-marks [data-mark=mistake]")).to_have_count(0)
    page.wait_for_url(f"**#round=1&step=1&player={seat}&review=last")
    page.reload()
    expect(page.locator(".v-verdict h2")).to_contain_text("Inaccuracy")
    expect(page.get_by_label("Whose mistakes")).to_have_js_property("selectedIndex", seat + 1)

    viewer.click("Review")
    expect(page.locator(".v-stage .v-mark:visible, [data-chart=chance]:visible")).to_have_count(0)


def test_the_summary_separates_luck_bidding_and_play_and_leads_to_the_worst(open_viewer, marked):
    replay, review = marked
    viewer = open_viewer([replay], reviews={0: review})
    for player in review.players:
        cells = viewer.page.locator(f".v-players [data-seat='{player.seat}'] td")
        shown = [int(text.replace("−", "-")) for text in cells.all_text_contents()]
        assert shown == [player.luck, -player.bidding, -player.play]
    expect(viewer.page.locator(".v-mistakes b")).to_have_text(["−120", "−30", "−10"])
    assert viewer.click("−120") == STEPS_PER_ROUND + 5
    assert "Judged only by what" in viewer.text(".v-review-body")
    expect(viewer.page.get_by_text("Try it yourself")).to_have_count(0)
    viewer.click("Summary")
    viewer.page.locator(".v-mistakes button").last.click()
    assert viewer.index == 1


def test_a_verdict_says_how_sure_it_is_or_why_there_is_none(open_viewer):
    replay = play_board()[0]
    seats = [action.seat for action in replay.rounds[0].actions[:4]]
    review = make_review(replay, seats=seats[:3], rounds=[1])
    first, second, third = review.decisions[:3]
    review.decisions[:3] = [
        replace(first, loss=12.0, error=15.0),
        replace(second, loss=3.0, error=1.0),
        replace(third, for_score=True),
    ]
    viewer = open_viewer([replay], "round=1&step=0&review", reviews={0: review})
    assert "covers only round 1. To finish it" in viewer.text(".v-review-status")
    for keys, words in [
        ([], "within the margin of error"),
        (["ArrowRight"], "It cost only 3 points"),
        (["ArrowRight"], "a better chance of winning the game"),
        (["ArrowRight"], "This review does not cover"),
    ]:
        viewer.press(*keys)
        assert words in viewer.text(".v-verdict")
    for number, words in [(1, "had no real choice"), (2, "This round has not been reviewed")]:
        actions = replay.rounds[number - 1].actions
        index = max(index for index, action in enumerate(actions) if action.seat in seats[:3])
        viewer.page.evaluate(f"location.hash = 'round={number}&step={index}&review'")
        expect(viewer.page.locator(".v-verdict")).to_contain_text(words)


def test_marks_keep_their_places_after_a_fault_and_beside_another_table(open_viewer):
    replays = play_board("three", ONE_ROUND, fails_at=(1, "bid"))
    other_choices = [each[:2] for each in list_choices(replays[1])]
    plays = (each for each in list_choices(replays[0]) if each[2].type == "play")
    play = next(each for each in plays if each[:2] in other_choices)
    reviews = {
        0: make_review(replays[0], {play[:2]: "blunder"}),
        1: make_review(replays[1], "inaccuracy"),
    }
    viewer = open_viewer(replays, "beside=1", reviews=reviews)
    viewer.press("k")
    assert card_name(play[2].action) in viewer.text(".v-narration")
    expect(viewer.page.locator(".v-verdict-line")).to_contain_text(["Blunder", "Inaccuracy"])
    expect(viewer.page.locator("[data-chart=chance] polyline")).to_have_count(3)


@pytest.mark.parametrize(
    "make_replay",
    [
        make_game_without_deal,
        pytest.param(lambda: end_with_fault(play_board()[0], 2, 0), marks=pytest.mark.slow),
    ],
)
def test_a_game_that_a_fault_ended_shows_its_review(open_viewer, make_replay):
    replay = make_replay()
    viewer = open_viewer([replay], reviews={0: make_review(replay)})
    viewer.press("k", "End")
    assert "The review found no mistakes." in viewer.text(".v-review-body")


def test_a_stand_in_is_named_in_the_summary_the_list_and_the_verdict(open_viewer):
    replay = deepcopy(play_board("classic", ONE_ROUND)[0])
    first = replay.rounds[0].actions[0]
    first.detail = ActionDetail(0, STAND_IN_NOTE)
    review = make_review(replay, {(1, 0): "blunder", (1, 1): "mistake"})
    viewer = open_viewer([replay], reviews={0: review})
    assert "Includes 1 decision by a stand-in" in viewer.text(f"tr[data-seat='{first.seat}']")
    assert viewer.text(".v-players").count("stand-in") == 1
    assert viewer.text(".v-mistakes").count("(by a stand-in)") == 1
    viewer.press("k")
    assert "a stand-in for " in viewer.text(".v-verdict")
    viewer.press("k")
    assert "stand-in" not in viewer.text(".v-verdict")


def test_a_table_beside_a_reviewed_one_says_that_it_has_no_review(open_viewer):
    replays = play_board("classic", ONE_ROUND)
    viewer = open_viewer(replays, "beside=1", reviews={0: make_review(replays[0])})
    titles = viewer.page.locator(".v-table-title")
    expect(titles).to_have_text(["Table 0", "Table 1 (not reviewed)"])
    viewer.press("r")
    expect(titles).to_have_text(["Table 0", "Table 1"])


def test_a_link_to_a_review_scrolls_to_it_on_a_phone(open_viewer):
    replay = play_board("classic", ONE_ROUND)[0]
    reviews = {0: make_review(replay)}
    page = open_viewer([replay], "review", reviews=reviews, width=390).page
    expect(page.locator(".v-players")).to_be_in_viewport(ratio=1)
    for fragment, width in [("round=1", 390), ("review", 1280)]:
        open_viewer([replay], fragment, reviews=reviews, width=width)
        assert page.evaluate("scrollY") == 0


def test_an_exported_game_without_a_review_says_how_to_get_one(open_viewer):
    viewer = open_viewer(play_board())
    expect(viewer.tab("Review")).to_contain_text("spar view REPLAY --review")
    expect(viewer.page.get_by_role("button", name=re.compile("Review|mistake"))).to_have_count(0)


def test_one_seat_sees_nothing_of_others_verdicts_later_verdicts_or_the_outlook(open_viewer):
    replay, steps = play_board("classic", ONE_ROUND)[0], 14
    own = {each[:2]: "mistake" for each in list_choices(replay) if each[2].seat == 0}
    early = {key: mark for key, mark in own.items() if key[1] < steps - 1}
    for fragment in ("seat=0", "seat=0&step=0&review=last"):
        whole, least = (
            read_each_step(open_viewer([replay], fragment, reviews={0: review}), MARKUP, steps)
            for review in (
                make_review(replay, "mistake"),
                make_review(replay, early, seats=[0], luck=-40.0),
            )
        )
        assert [each.split("<") for each in whole] == [each.split("<") for each in least]
        assert "v-chart-mark" in whole[-1]


@pytest.mark.slow
def test_a_review_names_no_card_that_the_seat_has_not_seen(open_viewer):
    replay = play_board("two", ONE_ROUND)[0]
    known, reviews = list_known_cards(replay, 0)[:36], {0: make_review(replay, "blunder")}
    viewer = open_viewer([replay], "seat=0&step=0&review=last", reviews=reviews)
    assert [find_cards(text) for text in read_each_step(viewer, TEXTS, len(known))] == known


@pytest.mark.slow
@pytest.mark.parametrize(
    ("scheme", "width", "fragment"), [("light", 1280, ""), ("dark", 360, "round=2&step=4&review")]
)
def test_a_review_fits_the_window_and_passes_axe(open_viewer, marked, scheme, width, fragment):
    replay, review = marked
    page = open_viewer([replay], fragment, reviews={0: review}, scheme=scheme, width=width).page
    overflows = "(all) => all.filter((each) => each.scrollWidth > each.clientWidth).length"
    assert page.locator("html, [role=tablist], .v-tabpanel").evaluate_all(overflows) == 0
    assert find_serious_violations(page) == []
