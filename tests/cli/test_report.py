"""`spar report`, and `spar view` of a folder."""

import json
import shutil

import pytest

from matches.replay import encode
from tests.viewer.sample_games import play_board
from tests.viewer.viewer_page import ViewerPage, expected_tables

NAMES = ("<b>ada</script>\x1b[31m", "bold-bidder")
GAMES = {
    f"{seed}-{replay.table}.json": replay
    for seed in "abc"
    for replay in play_board(seed=seed, names=NAMES)
}


@pytest.fixture
def games(tmp_path):
    (folder := tmp_path / "games").mkdir()
    for name, replay in GAMES.items():
        (folder / name).write_bytes(encode(replay))
    return folder


@pytest.fixture
def offline_page(page):
    """A page that may report no error and ask for no other file."""
    problems = []
    page.on("pageerror", problems.append)
    page.on("console", lambda line: line.type == "error" and problems.append(line.text))
    page.on(
        "request", lambda each: each.url.startswith(("data:", "file:")) or problems.append(each)
    )
    page.emulate_media(reduced_motion="reduce")
    yield page
    assert problems == []


def test_a_folder_its_archive_and_both_together_give_the_same_report(run_spar, games):
    archive = shutil.make_archive(games, "gztar", games)
    (games / "results.json").write_text("{}")
    results = [
        run_spar("report", *paths, "--json") for paths in ([games], [archive], [games, archive])
    ]
    bots = json.loads(results[0].stdout)["bots"]
    assert results[1].stdout.replace(f"{archive}:./", f"{games}/") == results[0].stdout
    assert results[2].stdout == results[0].stdout
    assert [(bot["bot"], bot["games"]) for bot in bots] == [(n, 6) for n in NAMES]
    assert "Skipped" in results[0].stderr and "results.json" in results[0].stderr


def test_the_terminal_report_says_what_to_fix_and_escapes_names(run_spar, games):
    printed = run_spar("report", games).stdout
    assert printed.count("Fix first: ") == 2
    assert "\x1b" not in printed
    assert run_spar("report", games, "--bot", "Bold-Bidder").stdout.count("Fix first: ") == 1
    unknown = run_spar("report", games, "--bot", "nobody")
    assert unknown.returncode == 2 and "bold-bidder" in unknown.stderr


def test_a_game_that_breaks_the_rules_is_skipped_unless_it_is_named(run_spar, games):
    damaged = games / "a-0.json"
    damaged.write_bytes(damaged.read_bytes().replace(b'"play"', b'"bid"', 1))
    result = run_spar("report", games, "--json")
    assert json.loads(result.stdout)["bots"][0]["games"] == 5
    assert f"Skipped {damaged}: Round 1, action 5" in result.stderr
    assert run_spar("report", damaged).returncode == 1


@pytest.mark.parametrize("command", ["report", "view"])
def test_the_page_never_replaces_a_replay_in_the_folder(run_spar, games, command):
    assert run_spar(command, games, "--output", games / "a-0.json").returncode == 2
    assert (games / "a-0.json").read_bytes() == encode(GAMES["a-0.json"])


def test_a_worst_deal_opens_side_by_side_and_back_returns(run_spar, games, offline_page):
    page, output = offline_page, games / "report.html"
    report = json.loads(run_spar("report", games, "--output", output, "--json").stdout)
    worst = next(deal for deal in report["worst_deals"] if deal["bot"] == NAMES[0])
    page.goto(output.as_uri())
    assert page.locator("h2").first.text_content() == NAMES[0]
    page.locator(".c-deals a").first.click()

    viewer = ViewerPage(page)
    assert page.locator(".c-game h1 span").inner_text() == worst["replay"]
    assert f"Points in round {worst['round']}" in page.locator(".v-comparison").inner_text()
    for index, file in enumerate([worst["replay"], worst["beside"]]):
        assert viewer.table(index) == expected_tables(GAMES[file.split("/")[-1]])[viewer.index]
    page.go_back()
    assert page.get_by_role("heading", name="Where the points went").is_visible()


def test_a_folders_page_lists_filters_and_shows_its_games(run_spar, games, offline_page):
    page = offline_page
    assert run_spar("view", games).stdout.endswith("games.html\nIt has 6 games.\n")
    page.goto((games / "games.html").as_uri())
    assert page.get_by_role("link", name="Watch").count() == 6
    page.get_by_role("searchbox").fill("B-1.json")
    page.get_by_role("link", name="Watch").click()
    viewer = ViewerPage(page)
    viewer.press(*["ArrowRight"] * 6)
    assert viewer.table() == expected_tables(GAMES["b-1.json"])[6]
