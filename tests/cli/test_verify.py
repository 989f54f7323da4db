import gzip
import json
import shutil

import pytest

from matches.deals import seed_hash
from matches.replay import encode
from tests.matches.games import play_games
from tests.support import spar


@pytest.fixture
def folder(tmp_path):
    """Two replays, one of them gzipped, among files that are none."""
    first, second = (encode(game.replay) for game in play_games())
    folder = tmp_path / "games"
    (folder / "more").mkdir(parents=True)
    (folder / "first.json").write_bytes(first)
    (folder / "more" / "second.JSON.gz").write_bytes(gzip.compress(second))
    (folder / "results.csv").write_text("bot,won\n")
    (folder / "._first.json").write_bytes(b"\0\5\26\7")
    return folder


def test_files_folders_and_archives_are_all_checked(folder, tmp_path):
    archives = [shutil.make_archive(tmp_path / "all", kind, folder) for kind in ("zip", "gztar")]
    run = spar("verify", folder / "first.json", folder, *archives, "--seed-hash", seed_hash("test"))
    assert (run.returncode, run.stderr) == (0, "")
    assert run.stdout.startswith("7 replays hold")


def test_each_replay_that_does_not_hold_is_named_and_the_rest_are_still_checked(folder, tmp_path):
    forged = json.loads((folder / "first.json").read_text())
    forged["result"]["scores"][0] += 1
    (folder / "forged\x1b.json").write_text(json.dumps(forged))
    run = spar("verify", shutil.make_archive(tmp_path / "all", "zip", folder))
    assert run.returncode == 1
    assert r"all.zip:forged\x1b.json: Its result has the scores" in run.stdout
    assert "1 of 3 replays does not hold." in run.stdout


def test_a_seed_other_than_the_published_one_does_not_hold(folder):
    run = spar("verify", folder, "--seed-hash", seed_hash("other"), "--json")
    document = json.loads(run.stdout)
    assert (run.returncode, document["replays"], len(document["failures"])) == (1, 2, 2)


def test_a_download_that_was_cut_off_does_not_pass(folder, tmp_path):
    cut = []
    for kind in ("zip", "gztar", "tar"):
        cut.append(tmp_path / shutil.make_archive(tmp_path / "cut", kind, folder))
        whole = cut[-1].read_bytes()
        # A plain tar is cut between two members, where nothing but its missing end shows it.
        end = whole.rindex(b"././@PaxHeader") if kind == "tar" else len(whole) * 2 // 3
        cut[-1].write_bytes(whole[:end])
    failures = json.loads(spar("verify", *cut, "--json").stdout)["failures"]
    assert [failure["replay"] for failure in failures] == [str(path) for path in cut]
    assert all("cut off" in failure["problem"] for failure in failures)


def test_a_name_that_the_terminal_cannot_show_is_spelt_out(tmp_path):
    (tmp_path / "blåbær.json").touch()
    run = spar("verify", tmp_path, env={"PYTHONIOENCODING": "ascii"})
    assert r"bl\xe5b\xe6r.json: This is not a Spar replay: it is empty." in run.stdout


def test_nothing_to_check_is_no_success(tmp_path):
    run = spar("verify", tmp_path)
    assert run.returncode == 1
    assert "no replay" in run.stderr
