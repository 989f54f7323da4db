import doctest
import pkgutil
import re

import spades
from tests.support import ROOT

PAGE = ROOT / "docs" / "engine.md"


def test_the_examples_print_what_the_page_says():
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    result = doctest.testfile(str(PAGE), module_relative=False, optionflags=flags, encoding="utf-8")
    assert result.attempted > 20
    assert result.failed == 0


def test_the_reference_names_every_class_and_function():
    reference = PAGE.read_text().partition("## Reference")[2]
    assert set(spades.__all__) - set(re.findall(r"`(\w+)", reference)) == {"Action", "Card"}


def test_the_page_names_no_submodule_because_they_are_not_public():
    submodules = "|".join(module.name for module in pkgutil.iter_modules(spades.__path__))
    assert re.findall(rf"\bspades[./](?:{submodules})\b|\w+\.py\b", PAGE.read_text()) == []
