"""The starter bots, for `spar new` and the site's download."""

import io
from collections.abc import Iterator
from pathlib import Path

import bots
from matches.packages.languages import LANGUAGES
from matches.packages.layouts.recipe import detect_recipe
from matches.packages.uploads.archives import pack_members
from matches.packages.uploads.directories import read_folder
from matches.packages.uploads.members import Member
from matches.packages.uploads.selection import is_left_out

_FOLDER = Path(bots.__file__).with_name("starters")
STARTERS = tuple(key for key in LANGUAGES if (_FOLDER / key).is_dir())


def read_starter(language: str) -> Iterator[Member]:
    return read_folder(_FOLDER / language, is_left_out)


def read_template(name: str) -> Iterator[Member]:
    """Yield the files of a project in bots/templates, which needs more work before it plays."""
    return read_folder(_FOLDER.with_name("templates") / name, is_left_out)


def find_starter_entry(language: str) -> str:
    """Return the path of a starter's entry file, which contains its strategy."""
    entry = detect_recipe(_FOLDER / language).entry
    assert entry is not None
    return entry.path


def starter_zip(language: str) -> bytes:
    """Return one of STARTERS as a zip file, with its files in a folder named mybot."""
    packed = io.BytesIO()
    members = (member._replace(name=f"mybot/{member.name}") for member in read_starter(language))
    pack_members(members, packed)
    return packed.getvalue()
