import re
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from matches.packages import PackageError
from matches.packages.dependencies.settings import COMMON_PACKAGES, read_index, read_settings
from tests.support import ROOT


@pytest.mark.parametrize(
    ("text", "allowed"),
    [
        ("", COMMON_PACKAGES),
        (" Any ", None),
        ("none", ()),
        ("off", ()),
        ("NumPy, Scikit_Learn;treys", ("numpy", "scikit-learn", "treys")),
        ("common torch numpy", (*COMMON_PACKAGES, "torch")),
    ],
)
def test_the_list_of_allowed_packages(text, allowed):
    assert read_settings({"SPAR_PYTHON_PACKAGES": text}).allowed == allowed


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("SPAR_PYTHON_PACKAGES", "numpy==2"),
        ("SPAR_PYTHON_PACKAGES", "numpy, any"),
        ("SPAR_PYTHON_PACKAGES_MB", "1GB"),
        ("SPAR_PYTHON_PACKAGES_SECONDS", "0"),
        ("SPAR_PYTHON_INDEX", "ftp://mirror"),
        ("SPAR_PYTHON_INDEX", "https://mirror:port/"),
    ],
)
def test_an_invalid_setting_is_named(name, text):
    with pytest.raises(PackageError, match=f"{name} "):
        read_settings({name: text})


def test_the_index_is_a_url_or_a_directory():
    def read(text):
        return read_index({"SPAR_PYTHON_INDEX": text}, Path("/data"))

    default = urlsplit(read(""))
    assert (default.scheme, default.hostname[:5], default.path) == ("https", "pypi.", "/simple/")
    assert read("https://mirror/simple") == "https://mirror/simple/"
    assert read("wheels") == read("file:///data/wheels") == Path("/data/wheels")


def test_a_new_password_keeps_the_cache_and_a_new_index_does_not():
    urls = ["https://a:1@one/", "https://a:2@one/", "https://a:1@two/"]
    first, second, third = (read_settings({"SPAR_PYTHON_INDEX": url}).index_id for url in urls)
    assert first == second != third


def test_the_docs_list_the_common_packages():
    section = (ROOT / "docs" / "dependencies.md").read_text().split("## Allowed packages")[1]
    table = section.partition("PyTorch")[0]
    assert sorted(re.findall(r"`([\w-]+)`", table)) == sorted(COMMON_PACKAGES)
