"""From an upload, a folder or a house bot's name to a tidy source folder and its digest."""

import hashlib
import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, cast

import bots
from matches.house_bots import HOUSE_PREFIX
from matches.packages.errors import NoSuchBot, PackageError, quoted
from matches.packages.limits import MAX_PACKED, SOURCE
from matches.packages.uploads.directories import folder_members, unreadable
from matches.packages.uploads.formats import ARCHIVE_SUFFIXES, refuse_oversized, upload_members
from matches.packages.uploads.members import (
    Member,
    decoded_name,
    is_clutter,
    make_folder,
    without_clutter,
    write_members,
)
from matches.packages.uploads.normalise import innermost, name_entry, tidy
from matches.packages.uploads.recipe import detect_recipe
from matches.packages.uploads.zip_files import pack

_HOUSE = Path(bots.__file__).with_name("house")
HOUSE_BOTS = tuple(sorted(file.parent.name for file in _HOUSE.glob("*/bot.py")))


@dataclass(frozen=True)
class BotSource:
    folder: Path
    digest: str
    size: int
    files: int
    language: str
    # Whether it has a build, whose result may run only on the same kind of processor.
    compiled: bool
    # The entry file, as its author named it and as it is named now.
    found_entry: str
    entry: str


def unpack(file: BinaryIO, filename: str, into: Path) -> BotSource:
    """Take an upload (a seekable file) into an empty or new folder. Nothing of it is run."""
    return _take(without_clutter(upload_members(file, filename)), into)


def load(bot: str | Path, into: Path) -> BotSource:
    """Take a BOT of the command line as an upload of it would be taken."""
    path = _locate(bot)
    if not path.is_dir():
        with _opened(path) as file:
            return unpack(file, path.name, into)
    source = _take(_own_files(path), into)
    if source.size > MAX_PACKED * 0.8:
        with tempfile.TemporaryFile() as packed:
            pack(source.folder, packed)
            refuse_oversized(packed.tell())
    return source


@contextmanager
def as_upload(bot: str | Path) -> Iterator[tuple[str, BinaryIO]]:
    """A BOT as a file's name and content. The arena judges it: it may know more languages."""
    path = _locate(bot)
    with ExitStack() as stack:
        if path.is_dir():
            copy = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="spar-source-")))
            write_members(_own_files(path), copy, SOURCE)
            name = f"{bot_name(bot)}.zip"
            file = cast(BinaryIO, stack.enter_context(tempfile.TemporaryFile()))
            pack(copy, file)
        else:
            name, file = path.name, stack.enter_context(_opened(path))
        refuse_oversized(file.seek(0, os.SEEK_END))
        file.seek(0)
        yield decoded_name(os.fsencode(name)), file


def bot_name(bot: str | Path) -> str:
    """The stem of a BOT's file or folder, or a house bot's name."""
    if str(bot).startswith(HOUSE_PREFIX):
        return str(bot).removeprefix(HOUSE_PREFIX)
    path = Path(bot)
    if path.is_dir():
        return path.resolve().name if path.name in ("", "..") else path.name
    for suffix in ARCHIVE_SUFFIXES:
        if path.name.lower().endswith(suffix):
            return path.name[: -len(suffix)]
    return path.stem


def _locate(bot: str | Path) -> Path:
    if str(bot).startswith(HOUSE_PREFIX):
        if bot_name(bot) not in HOUSE_BOTS:
            names = ", ".join(HOUSE_PREFIX + name for name in HOUSE_BOTS)
            raise NoSuchBot(f"There is no house bot {quoted(str(bot))}. There are {names}.")
        return _HOUSE / bot_name(bot)
    path = Path(bot)
    try:
        found = bool(bot) and (path.is_file() or path.is_dir())
    except OSError as error:
        raise unreadable(path, error) from None
    if not found:
        mend = "A bot is a source file, a folder, an archive or house:NAME."
        if str(bot) in HOUSE_BOTS:
            mend = f"For the house bot, write {HOUSE_PREFIX}{bot}."
        raise NoSuchBot(f"There is no file or folder {quoted(str(bot))}. {mend}")
    return path


def _opened(path: Path) -> BinaryIO:
    try:
        return path.open("rb")
    except OSError as error:
        raise unreadable(path, error) from None


def _own_files(folder: Path) -> Iterator[Member]:
    """Clutter is not even entered, and here a virtual environment is known whatever its name."""
    return folder_members(
        folder, lambda path: is_clutter(path) or (folder / path / "pyvenv.cfg").is_file()
    )


def _take(members: Iterable[Member], into: Path) -> BotSource:
    make_folder(into)
    # No file of a bot's can have this name, since hidden ones are left out.
    staging = into / ".unpacking"
    try:
        if not write_members(members, staging, SOURCE):
            raise PackageError(
                "The bot is empty: it holds no files, or only hidden ones and clutter such as "
                "__pycache__. Pack the folder that has its source."
            )
        folder = innermost(staging)
        tidy(folder)
        recipe = detect_recipe(folder)
        entry = name_entry(folder, recipe)
        for child in list(folder.iterdir()):
            child.rename(into / child.name)
    finally:
        shutil.rmtree(staging, ignore_errors=True)
    digest, size, files = fingerprint(folder_members(into))
    found_entry = recipe.entry.path if recipe.entry else ""
    return BotSource(
        into, digest, size, files, recipe.language, bool(recipe.build), found_entry, entry
    )


def fingerprint(members: Iterable[Member]) -> tuple[str, int, int]:
    """The SHA-256 of the files' names and contents, then their size and their number."""
    digest = hashlib.sha256()
    size = files = 0
    for member in members:
        digest.update(f"{member.name}\0{member.size}\0".encode())
        for chunk in member.content:
            digest.update(chunk)
        size += member.size
        files += 1
    return digest.hexdigest(), size, files
