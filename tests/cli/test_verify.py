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
    """Two replays, one of them gzipped, among other files."""
    first, second = (encode(game.replay) for game in play_games())
    folder = tmp_path / "games"
    (folder / "more").mkdir(parents=True)
    (folder / "first.json").write_bytes(first)
    (folder / "more" / "second.JSON.gz").write_bytes(gzip.compress(second))
    (folder / "results.csv").write_text("bot,won\n")
    (folder / "._first.json").write_bytes(b"\0\5\26\7")
    return folder


def test_files_folders_and_archives_are_all_checked(run_spar, folder, tmp_path):
    archives = [shutil.make_archive(tmp_path / "all", kind, folder) for kind in ("zip", "gztar")]
    result = run_spar(
        "verify", folder / "first.json", folder, *archives, "--seed-hash", seed_hash("test")
    )
    assert (result.returncode, result.stderr) == (0, "")
    assert result.stdout.startswith("7 replays are valid.")


def test_each_invalid_replay_is_named_and_the_rest_are_still_checked(run_spar, folder, tmp_path):
    forged = json.loads((folder / "first.json").read_text())
    forged["result"]["scores"][0] += 1
    (folder / "forged\x1b.json").write_text(json.dumps(forged))
    result = run_spar("verify", shutil.make_archive(tmp_path / "all", "zip", folder))
    assert result.returncode == 1
    assert r"all.zip:forged\x1b.json: The result has the scores" in result.stdout
    assert "1 of 3 replays is not valid." in result.stdout


def test_a_seed_that_does_not_match_the_published_hash_is_invalid(run_spar, folder):
    result = run_spar("verify", folder, "--seed-hash", seed_hash("other"), "--json")
    document = json.loads(result.stdout)
    assert (result.returncode, document["replays"], len(document["failures"])) == (1, 2, 2)


def test_a_download_that_was_cut_off_does_not_pass(run_spar, folder, tmp_path):
    cut = []
    for kind in ("zip", "gztar", "tar"):
        cut.append(tmp_path / shutil.make_archive(tmp_path / "cut", kind, folder))
        whole = cut[-1].read_bytes()
        # A plain tar is cut between two members, so only its missing end marker shows the cut.
        end = whole.rindex(b"././@PaxHeader") if kind == "tar" else len(whole) * 2 // 3
        cut[-1].write_bytes(whole[:end])
    failures = json.loads(run_spar("verify", *cut, "--json").stdout)["failures"]
    assert [failure["replay"] for failure in failures] == [str(path) for path in cut]
    assert all("cut off" in failure["problem"] for failure in failures)


def test_a_name_that_the_terminal_cannot_show_is_escaped(tmp_path):
    (tmp_path / "blåbær.json").touch()
    result = spar("verify", tmp_path, env={"PYTHONIOENCODING": "ascii"})
    assert r"bl\xe5b\xe6r.json: This is not a Spar replay: it is empty." in result.stdout


def test_a_folder_without_replays_is_an_error(run_spar, tmp_path):
    result = run_spar("verify", tmp_path)
    assert result.returncode == 1
    assert "no replay" in result.stderr
