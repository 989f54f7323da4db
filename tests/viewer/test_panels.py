"""The score sheet, the charts, the moments, the notes and the two tables side by side."""

import copy
from itertools import count

from msgspec.structs import replace
from playwright.sync_api import expect

from matches.replay import ActionDetail, verify
from tests.viewer.sample_games import play_board
from tests.viewer.viewer_page import expected_tables

ROUND = 58


def test_the_sheet_has_the_engines_arithmetic_and_it_and_the_chart_seek(show):
    replay = play_board("classic", "max_rounds=4")[0]
    screen = show([replay])
    lines = [str(line).replace("-", "−") for lines in verify(replay).sheet for line in lines]
    assert screen.page.locator(".v-sheet .v-arithmetic").all_inner_texts() == lines
    assert screen.click("Round 3") == 2 * ROUND

    chart = screen.page.locator("[data-chart=score] svg")
    label = chart.get_by_text("2", exact=True).bounding_box()
    chart.click(position={"x": label["x"] - chart.bounding_box()["x"], "y": 60})
    assert screen.index == 2 * ROUND - 1
    assert screen.page.locator(".v-summary-line > span").all_inner_texts() == lines[2:4]


def test_a_fault_is_in_sight_with_its_reason_and_leads_to_the_hand_that_was_held(show):
    replay = play_board(fails_at=(2, "play"))[0]
    screen = show([replay])
    assert screen.text(".v-verdict") == "ada won by a fault. bold-bidder crashed in round 2."
    screen.page.get_by_role("button", name=replay.result.faults[0].mend).click()
    assert screen.index == ROUND + len(replay.rounds[1].actions) + 1
    faulted = screen.page.locator(".v-faulted").get_attribute("data-seat")
    assert int(faulted) == replay.result.faults[0].seat
    assert len(screen.table()["piles"][f"hand-{faulted}"]) == 13


def test_times_and_notes_are_shown_and_whatever_a_bot_wrote_stays_text(show):
    trap = '</script><img src=x onerror="throw 1"><!--'
    replay = copy.deepcopy(play_board(names=("<i>ada</i>", "{story}"))[0])
    replay.rounds[0].actions[9].detail = ActionDetail(1234, trap)
    screen = show([replay])
    screen.page.locator("[data-chart=time] rect").nth(9).click()
    assert screen.index == 10
    assert screen.text(".v-position").endswith("decided in 1.2 s")
    assert screen.text(".v-note") == trap
    expect(screen.tab("Notes").locator("[aria-current]")).to_contain_text(trap)
    assert screen.text("h1") == "<i>ada</i> against {story}: board 1, table 0"
    assert screen.page.locator("img, i").count() == 0


def test_side_by_side_opens_at_the_first_decision_where_the_tables_part(show):
    replays = play_board()
    one, other = (replay.rounds[1].actions for replay in replays)
    step = next(n for n in count(1) if one[n - 1].action != other[n - 1].action)
    screen = show(replays, "round=2&step=parting&beside=1")
    assert screen.index == ROUND + step
    for slot, replay in enumerate(replays):
        assert screen.table(slot) == expected_tables(replay)[ROUND + step]
    parting = screen.page.get_by_role("button", name="The tables first part here")
    expect(parting).to_have_attribute("aria-current", "true")
    assert parting.locator("b").all_inner_texts() == [
        said.split(" ", 1)[1].split(".")[0]
        for said in screen.page.locator(".v-said").all_inner_texts()
    ]
    screen.press("ArrowDown")
    parting.click()
    assert screen.index == ROUND + step


def test_tables_keep_in_step_though_one_takes_more_decisions_before_the_play(show):
    boards = (play_board("blind-nil", "blind_nil=always", seed=str(seed)) for seed in count())
    replays = next(
        tables for tables in boards if len({len(game.rounds[0].actions) for game in tables}) > 1
    )
    screen = show(replays, "round=2&beside=1")
    screen.press("ArrowLeft", "ArrowUp", "ArrowUp", "ArrowLeft")
    for slot, replay in enumerate(replays):
        assert screen.table(slot) == expected_tables(replay)[len(replay.rounds[0].actions) - 5]


def test_a_table_whose_game_is_over_waits_while_the_other_plays_on(show):
    short = play_board(fails_at=(1, "play"))[0]
    screen = show([short, play_board()[1]], "round=2&step=20&beside=1")
    assert screen.text(".v-position") == "Over after round 1"
    assert screen.table(1) == expected_tables(play_board()[1])[ROUND + 20]
    assert "Only one table played this round." in screen.text(".v-comparison")
    assert screen.click("Side by side") == len(short.rounds[0].actions) + 1


def test_among_three_tables_any_other_can_be_put_beside_this_one(show):
    replays = play_board("three", "max_rounds=1")
    screen = show(replays, "round=1&step=9")
    screen.page.get_by_label("Side by side").select_option("Beside table 2")
    screen.page.wait_for_selector(".v-beside")
    assert screen.table(1) == expected_tables(replays[2])[9]


def test_tables_that_decide_alike_are_said_to(show):
    replay = play_board()[0]
    screen = show([replay, replace(replay, table=1)], "round=1&step=parting&beside=1")
    assert "No decision differs in this round." in screen.text(".v-comparison")
    assert screen.index == 0
