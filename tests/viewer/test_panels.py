"""The score sheet, the charts, the moments, the notes and the two tables side by side."""

import copy
from itertools import count

import pytest
from msgspec.structs import replace
from playwright.sync_api import expect

from matches.replay import ActionDetail, verify
from tests.viewer.sample_games import (
    STEPS_PER_ROUND,
    end_with_fault,
    make_game_without_deal,
    play_board,
)
from tests.viewer.viewer_page import expected_tables


def test_the_score_sheet_shows_the_arithmetic_and_clicks_go_to_a_round(open_viewer):
    replay = play_board("classic", "max_rounds=4")[0]
    viewer = open_viewer([replay])
    lines = [str(line).replace("-", "−") for lines in verify(replay).sheet for line in lines]
    assert viewer.page.locator(".v-score-sheet .v-arithmetic").all_inner_texts() == lines
    assert viewer.click("Round 3") == 2 * STEPS_PER_ROUND

    chart = viewer.page.locator("[data-chart=score] svg")
    label = chart.get_by_text("2", exact=True).bounding_box()
    chart.click(position={"x": label["x"] - chart.bounding_box()["x"], "y": 60})
    assert viewer.index == 2 * STEPS_PER_ROUND - 1
    assert viewer.page.locator(".v-summary-line > span").all_inner_texts() == lines[2:4]


def test_a_fault_is_shown_with_its_hint_and_links_to_its_step(open_viewer):
    replay = play_board(fails_at=(2, "play"))[0]
    viewer = open_viewer([replay])
    assert viewer.text(".v-result") == "ada won because of a fault. bold-bidder crashed in round 2."
    viewer.page.get_by_role("button", name=replay.result.faults[0].mend).click()
    assert viewer.index == STEPS_PER_ROUND + len(replay.rounds[1].actions) + 1
    faulted = viewer.page.locator(".v-faulted").get_attribute("data-seat")
    assert int(faulted) == replay.result.faults[0].seat
    assert len(viewer.table()["piles"][f"hand-{faulted}"]) == 13


def test_times_and_notes_are_shown_and_whatever_a_bot_wrote_stays_text(open_viewer):
    markup = '</script><img src=x onerror="throw 1"><!--'
    replay = copy.deepcopy(play_board(names=("<i>ada</i>", "{payload}"))[0])
    replay.rounds[0].actions[9].detail = ActionDetail(1234, markup)
    viewer = open_viewer([replay])
    viewer.page.locator("[data-chart=time] rect").nth(9).click()
    assert viewer.index == 10
    assert viewer.text(".v-position").endswith("decided in 1.2 s")
    assert viewer.text(".v-note") == markup
    expect(viewer.tab("Notes").locator("[aria-current]")).to_contain_text(markup)
    assert viewer.text("h1") == "<i>ada</i> against {payload}: board 1, table 0"
    assert viewer.page.locator("img, i").count() == 0


def test_side_by_side_opens_at_the_first_decision_that_differs(open_viewer):
    replays = play_board()
    one, other = (replay.rounds[1].actions for replay in replays)
    step = next(n for n in count(1) if one[n - 1].action != other[n - 1].action)
    viewer = open_viewer(replays, "round=2&step=parting&beside=1")
    assert viewer.index == STEPS_PER_ROUND + step
    for game_index, replay in enumerate(replays):
        assert viewer.table(game_index) == expected_tables(replay)[STEPS_PER_ROUND + step]
    divergence = viewer.page.get_by_role("button", name="The first decision that differs")
    expect(divergence).to_have_attribute("aria-current", "true")
    assert divergence.locator("b").all_inner_texts() == [
        narration.split(" ", 1)[1].split(".")[0]
        for narration in viewer.page.locator(".v-narration").all_inner_texts()
    ]
    viewer.press("ArrowDown")
    divergence.click()
    assert viewer.index == STEPS_PER_ROUND + step


@pytest.mark.parametrize(
    ("action_count", "is_first"),
    [
        (4, True),
        pytest.param(2, False, marks=pytest.mark.slow),
        pytest.param(17, False, marks=pytest.mark.slow),
    ],
)
def test_a_fault_is_where_the_tables_diverge(open_viewer, action_count, is_first):
    whole = play_board()[0]
    short = replace(end_with_fault(whole, 1, action_count), table=1)
    replays = [short, whole] if is_first else [whole, short]
    viewer = open_viewer(replays, f"round=1&step=parting&beside={replays[1].table}")
    assert viewer.index == action_count + 1
    divergence = viewer.page.get_by_role("button", name="The tables diverge at a fault")
    expect(divergence).to_have_attribute("aria-current", "true")
    assert divergence.locator("b").all_inner_texts()[replays.index(short)] == "crashed"
    assert viewer.table(replays.index(whole)) == expected_tables(whole)[action_count + 1]


@pytest.mark.slow
def test_a_bot_that_did_not_start_is_where_the_tables_diverge(open_viewer):
    viewer = open_viewer([play_board()[1], make_game_without_deal()], "step=parting&beside=0")
    assert viewer.index == 1
    assert viewer.text(".v-difference").endswith("Table 0: bold-bidder (West) did not start")


@pytest.mark.slow
def test_tables_stay_aligned_when_the_referee_plays_on_after_a_fault(open_viewer):
    faulted, whole = play_board("three", fails_at=(1, "play"))[0], play_board("three")[1]
    viewer = open_viewer([faulted, whole], "round=1&step=20&beside=1")
    assert viewer.table(1) == expected_tables(whole)[19]
    assert viewer.table(0)["piles"] == expected_tables(faulted)[19]["piles"]


@pytest.mark.slow
def test_tables_stay_aligned_when_one_takes_more_decisions_before_the_play(open_viewer):
    boards = (play_board("blind-nil", "blind_nil=always", seed=str(seed)) for seed in count())
    replays = next(
        tables for tables in boards if len({len(game.rounds[0].actions) for game in tables}) > 1
    )
    viewer = open_viewer(replays, "round=2&beside=1")
    viewer.press("ArrowLeft", "ArrowUp", "ArrowUp", "ArrowLeft")
    for game_index, replay in enumerate(replays):
        assert (
            viewer.table(game_index) == expected_tables(replay)[len(replay.rounds[0].actions) - 5]
        )


@pytest.mark.slow
def test_a_table_whose_game_is_over_waits_while_the_other_plays_on(open_viewer):
    short = play_board(fails_at=(1, "play"))[0]
    viewer = open_viewer([short, play_board()[1]], "round=2&step=20&beside=1")
    assert viewer.text(".v-position") == "The game ended in round 1"
    assert viewer.table(1) == expected_tables(play_board()[1])[STEPS_PER_ROUND + 20]
    assert "Only one table played this round." in viewer.text(".v-comparison")
    assert viewer.click("Side by side") == len(short.rounds[0].actions) + 1


@pytest.mark.slow
def test_among_three_tables_any_other_can_be_compared(open_viewer):
    replays = play_board("three", "max_rounds=1")
    viewer = open_viewer(replays, "round=1&step=9")
    viewer.page.get_by_label("Side by side").select_option("Add table 2")
    viewer.page.wait_for_selector(".v-comparing")
    assert viewer.table(1) == expected_tables(replays[2])[9]


@pytest.mark.slow
def test_the_comparison_says_when_no_decision_differs(open_viewer):
    replay = play_board()[0]
    viewer = open_viewer([replay, replace(replay, table=1)], "round=1&step=parting&beside=1")
    assert "Both tables made the same decisions in this round." in viewer.text(".v-comparison")
    assert viewer.index == 0
