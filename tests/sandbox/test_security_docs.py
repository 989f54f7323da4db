import re

from tests.support import ROOT


def is_defined(path, test):
    """Return whether the file has this test, or any test if `test` is empty."""
    definition = f"def {test}(" if test else "def test_"
    return (ROOT / path).exists() and definition in (ROOT / path).read_text()


def test_every_test_that_the_security_page_names_exists():
    page = (ROOT / "docs" / "security.md").read_text()
    named = re.findall(r"`(tests/[\w/]+/test_\w+\.py)(?:::(\w+))?`", page)
    assert len(named) > 10
    assert [(path, test) for path, test in named if not is_defined(path, test)] == []


def test_every_fuzzer_that_the_security_page_names_exists():
    fuzzers = re.findall(r"`(tests/fuzz/\w+\.py)`", (ROOT / "docs" / "security.md").read_text())
    assert fuzzers
    assert [path for path in fuzzers if not (ROOT / path).exists()] == []
