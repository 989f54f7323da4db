from tests.packages.archives import read_files
from tests.support import ROOT, spar


def test_a_starter_is_written_and_its_strategy_is_pointed_out(tmp_path):
    done = spar("new", "min bøt", "--language", "Rust", cwd=tmp_path)
    assert done.returncode == 0
    assert read_files(tmp_path / "min bøt") == read_files(ROOT / "bots/starters/rust")
    assert "min bøt/src/main.rs" in done.stdout
    assert "spar check 'min bøt'" in done.stdout


def test_nothing_is_written_if_anything_would_be_overwritten(tmp_path):
    (tmp_path / "json.hpp").write_text("mine")
    done = spar("new", tmp_path, "--language", "c++")
    assert done.returncode == 1
    assert "json.hpp is there already" in done.stderr
    assert read_files(tmp_path) == {"json.hpp": b"mine"}


def test_an_unknown_language_is_a_wrong_call(tmp_path):
    done = spar("new", tmp_path / "x", "--language", "cobol")
    assert done.returncode == 2
    assert "python, javascript, c, cpp, java, go, rust" in done.stderr
    assert not (tmp_path / "x").exists()
