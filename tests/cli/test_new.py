import pytest

from matches.packages import STARTERS
from matches.packages.starters import find_starter_entry
from tests.packages.archives import read_files
from tests.support import ROOT, spar


def test_a_starter_is_written_and_its_strategy_is_pointed_out(tmp_path):
    result = spar("new", "min bøt", "--language", "Rust", cwd=tmp_path)
    assert result.returncode == 0
    assert read_files(tmp_path / "min bøt") == read_files(ROOT / "bots/starters/rust")
    assert "min bøt/src/main.rs" in result.stdout
    assert "spar check 'min bøt'" in result.stdout


@pytest.mark.parametrize("language", STARTERS)
def test_the_file_that_is_pointed_out_has_the_strategy(language):
    source = (ROOT / "bots/starters" / language / find_starter_entry(language)).read_text()
    assert "choose_card" in source or "chooseCard" in source


def test_a_template_is_copied_whole(run_spar, tmp_path):
    result = run_spar("new", tmp_path, "--template", "network")
    assert str(tmp_path / "train.py") in result.stdout
    template = read_files(ROOT / "bots/templates/network")
    assert read_files(tmp_path) == {k: v for k, v in template.items() if "__pycache__" not in k}


def test_nothing_is_written_if_anything_would_be_overwritten(run_spar, tmp_path):
    (tmp_path / "json.hpp").write_text("mine")
    result = run_spar("new", tmp_path, "--language", "c++")
    assert result.returncode == 1
    assert "json.hpp already exists" in result.stderr
    assert read_files(tmp_path) == {"json.hpp": b"mine"}


def test_an_unknown_language_is_a_usage_error(run_spar, tmp_path):
    result = run_spar("new", tmp_path / "x", "--language", "cobol")
    assert result.returncode == 2
    assert "python, javascript, typescript, c, cpp, java, go, rust" in result.stderr
    assert not (tmp_path / "x").exists()
