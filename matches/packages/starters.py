"""The starter bots, for `spar new` and the site's download."""

import io
from collections.abc import Iterator
from pathlib import Path

import bots
from matches.packages.languages import LANGUAGES
from matches.packages.uploads.directories import folder_members
from matches.packages.uploads.members import Member, is_clutter
from matches.packages.uploads.zip_files import pack_members

_FOLDER = Path(bots.__file__).with_name("starters")
STARTERS = tuple(key for key in LANGUAGES if (_FOLDER / key).is_dir())


def starter_files(language: str) -> Iterator[Member]:
    return folder_members(_FOLDER / language, is_clutter)


def starter_zip(language: str) -> bytes:
    """One of STARTERS, in a folder named mybot."""
    packed = io.BytesIO()
    pack_members((it._replace(name=f"mybot/{it.name}") for it in starter_files(language)), packed)
    return packed.getvalue()
