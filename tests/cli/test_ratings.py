import io
import json
import sys
import tarfile

import pytest

from spar.commands import ratings
from spar.errors import CommandError

HEADER = "match,board,table,bot_0,version_0,player_0,rank_0,bot_1,version_1,player_1,rank_1\n"
# Forty boards, of which blåbær wins twenty and splits twenty.
RESULTS = HEADER + "".join(
    f"7,{board},{table},blåbær,2,31,{1 + lost},house:rulebook,1,anchor,{2 - lost}\n"
    for board in range(1, 41)
    for table, lost in enumerate([0, board % 2])
)
# The same games, in which blåbær scores 100 or 140 more in a board's five deals at two tables.
WITH_POINTS = HEADER.replace("\n", ",fault_0,fault_1,shared_deals,fault_points,points_0,points_1\n")
WITH_POINTS += "".join(
    f"{line},,,5,-550,{-10 + 20 * (index % 4 // 2)},-60\n"
    for index, line in enumerate(RESULTS.splitlines()[1:])
)


def make_archive(*tables):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as tar:
        for number, table in enumerate(tables):
            member = tarfile.TarInfo(f"classic/match-{number}/results.csv")
            member.size = len(table.encode())
            tar.addfile(member, io.BytesIO(table.encode()))
    return packed.getvalue()


@pytest.fixture
def recompute(tmp_path, capsys):
    def run(*contents):
        files = [tmp_path / f"download-{number}" for number in range(len(contents))]
        for file, content in zip(files, contents, strict=True):
            file.write_bytes(content.encode() if isinstance(content, str) else content)
        ratings.run(files, as_json=True)
        return json.loads(capsys.readouterr().out)["ratings"]

    return run


def test_the_command_prints_each_versions_rating(run_spar, tmp_path):
    (tmp_path / "results.csv").write_text(RESULTS.replace("blåbær", "blå\x1b[2Jbær"))
    result = run_spar("ratings", tmp_path / "results.csv")
    first, second = result.stdout.splitlines()[2:]
    assert first.split()[:3] == ["blå\\x1b[2Jbær", "2", "1691"] and first.split()[-1] == "80"
    assert second.split()[:3] == ["house:rulebook", "1", "1500"]


@pytest.mark.parametrize(
    "contents",
    [
        ["\ufeff" + RESULTS.replace("\n", "\r\n")],
        [RESULTS.replace(",", ";") + ";;;\n\n"],
        [RESULTS.replace(",", "\t").encode("utf-16")],
        [HEADER + "".join(reversed(RESULTS.splitlines(keepends=True)[1:]))],
        [make_archive(RESULTS)],
        [RESULTS, make_archive(RESULTS)],
    ],
    ids=["excel", "semicolons", "utf-16", "reversed", "archive", "overlapping"],
)
def test_every_form_of_the_same_results_gives_the_same_ratings(recompute, contents):
    assert recompute(*contents) == recompute(RESULTS)


def get_points(ratings):
    return [[row[key] for key in ("points", "points_low", "points_high")] for row in ratings]


def test_points_per_deal_are_recomputed_with_or_without_scipy(recompute, monkeypatch):
    ratings = recompute(WITH_POINTS)
    assert get_points(ratings) == [[12, 8.5, 15.5], [0, 0, 0]]
    assert recompute(RESULTS, WITH_POINTS, make_archive(WITH_POINTS)) == ratings
    assert recompute(WITH_POINTS.replace("-", "\N{MINUS SIGN}").replace(",", ";")) == ratings
    for module in ("ranking.elo", "ranking.algebra"):
        monkeypatch.setitem(sys.modules, module, None)
    assert recompute(WITH_POINTS) == ratings


def test_games_from_an_older_download_leave_the_points_out_and_it_is_said(run_spar, tmp_path):
    (tmp_path / "old.csv").write_text(RESULTS.replace("\n7,", "\n6,"))
    (tmp_path / "new.csv").write_text(WITH_POINTS)
    result = run_spar("ratings", tmp_path / "old.csv", tmp_path / "new.csv", "--json")
    assert get_points(json.loads(result.stdout)["ratings"]) == [[None] * 3] * 2
    assert result.returncode == 0 and "Points per deal are left out" in result.stderr


def test_a_ladder_with_no_results_has_no_ratings(recompute):
    assert recompute(HEADER) == recompute(make_archive()) == []


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("", "does not name the columns"),
        (bytes(range(256)) * 100, "does not name the columns"),
        (RESULTS[:-20], "Line 81 cannot be used: it has too few columns"),
        (
            RESULTS[: RESULTS.rindex("7,40,1")],
            "Board 40 of match 7 is missing the game of one table",
        ),
        (RESULTS.replace("7,2,0", "7,two,0"), "its board is 'two'"),
        (RESULTS.replace("7,2,0", "7,2,5"), "no table 5"),
        (RESULTS.replace("rank_1", "place"), "The column 'rank_1' is missing"),
        (
            RESULTS + "7,1,0,blåbær,2,31,2,house:rulebook,1,anchor,1\n",
            "contradicts an earlier line",
        ),
        (make_archive(RESULTS)[:-60], "damaged or incomplete"),
        (WITH_POINTS.replace("-60", "-6.5"), "its points_1 is '-6.5'"),
        (WITH_POINTS.replace(",5,-550", ",6,-550", 1), "contradicts an earlier line"),
    ],
    ids=range(11),
)
def test_a_file_that_cannot_be_used_is_refused_with_the_cause(recompute, content, words):
    with pytest.raises(CommandError, match=words):
        recompute(content)
