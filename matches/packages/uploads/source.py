"""Turns an upload, a folder or a house bot's name into normalised source with a digest."""

import hashlib
import json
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
from matches.packages.errors import BotNotFoundError, PackageError, quote_name
from matches.packages.limits import MAX_PACKED, SOURCE_LIMIT
from matches.packages.uploads.directories import make_read_error, read_folder
from matches.packages.uploads.members import (
    Member,
    decode_name,
    drop_ignored,
    is_ignored,
    make_folder,
    write_members,
)
from matches.packages.uploads.normalise import (
    normalise_files,
    rename_entry_file,
    skip_wrapper_folders,
)
from matches.packages.uploads.recipe import detect_recipe
from matches.packages.uploads.unpack import ARCHIVE_SUFFIXES, check_packed_size, read_upload
from matches.packages.uploads.zip_files import pack

_HOUSE_FOLDER = Path(bots.__file__).with_name("house")
HOUSE_BOTS = tuple(sorted(file.parent.name for file in _HOUSE_FOLDER.glob("*/bot.py")))


@dataclass(frozen=True)
class BotSource:
    folder: Path
    digest: str
    size: int
    files: int
    language: str
    # Whether it has a build step, whose output may run only on the same kind of processor.
    compiled: bool
    # The entry file's path before and after Spar renamed it.
    found_entry: str
    entry: str
    notes: tuple[str, ...] = ()
    needs_new_worker: bool = False


def unpack(
    file: BinaryIO, filename: str, into: Path, entry: str = "", max_packed: int = MAX_PACKED
) -> BotSource:
    """Unpack an upload (a seekable file) into an empty or new folder, without running it."""
    return _write_source(drop_ignored(read_upload(file, filename, max_packed)), into, entry)


def load(bot: str | Path, into: Path, entry: str = "", max_packed: int = MAX_PACKED) -> BotSource:
    """Load a BOT argument of the command line, with the same rules and limits as an upload."""
    path = _locate(bot)
    if not path.is_dir():
        with _open_file(path) as file:
            return unpack(file, path.name, into, entry, max_packed)
    source = _write_source(_read_bot_folder(path), into, entry)
    # Packing is slow, so it is tried only for a source that is near the limit or over it.
    if source.size > max_packed * 0.8:
        with tempfile.TemporaryFile() as packed:
            pack(source.folder, packed)
            check_packed_size(packed.tell(), max_packed)
    return source


@contextmanager
def open_as_upload(bot: str | Path, max_packed: int = MAX_PACKED) -> Iterator[tuple[str, BinaryIO]]:
    """Open a BOT argument as a file name and a file to upload. A folder is zipped.

    The language is not checked here, because the arena may know more languages than this machine.
    """
    path = _locate(bot)
    with ExitStack() as stack:
        if path.is_dir():
            copy = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="spar-source-")))
            write_members(_read_bot_folder(path), copy, SOURCE_LIMIT)
            name = f"{bot_name(bot)}.zip"
            file = cast(BinaryIO, stack.enter_context(tempfile.TemporaryFile()))
            pack(copy, file)
        else:
            name, file = path.name, stack.enter_context(_open_file(path))
        check_packed_size(file.seek(0, os.SEEK_END), max_packed)
        file.seek(0)
        yield decode_name(os.fsencode(name)), file


def bot_name(bot: str | Path) -> str:
    """Return the stem of a BOT argument's file or folder, or a house bot's name."""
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
            raise BotNotFoundError(
                f"There is no house bot {quote_name(str(bot))}. Choose one of {names}."
            )
        return _HOUSE_FOLDER / bot_name(bot)
    path = Path(bot)
    try:
        found = bool(bot) and (path.is_file() or path.is_dir())
    except OSError as error:
        raise make_read_error(path, error) from None
    if not found:
        hint = "A bot is a source file, a folder, an archive or house:NAME."
        if str(bot) in HOUSE_BOTS:
            hint = f"For the house bot, write {HOUSE_PREFIX}{bot}."
        raise BotNotFoundError(f"There is no file or folder {quote_name(str(bot))}. {hint}")
    return path


def _open_file(path: Path) -> BinaryIO:
    try:
        return path.open("rb")
    except OSError as error:
        raise make_read_error(path, error) from None


def _read_bot_folder(folder: Path) -> Iterator[Member]:
    """Read a folder, skipping ignored folders and virtual environments of any name."""
    return read_folder(
        folder, lambda path: is_ignored(path) or (folder / path / "pyvenv.cfg").is_file()
    )


def _write_source(members: Iterable[Member], into: Path, chosen: str) -> BotSource:
    make_folder(into)
    # This name cannot clash with a file of the bot, since hidden files are ignored.
    staging = into / ".unpacking"
    try:
        if not write_members(members, staging, SOURCE_LIMIT):
            raise PackageError(
                "The bot is empty: it has no files, or only hidden and generated ones such as "
                "__pycache__. Use the folder that contains its source code."
            )
        folder = skip_wrapper_folders(staging)
        normalise_files(folder)
        if chosen:
            (folder / ".spar.json").write_text(json.dumps({"entry": chosen}))
        recipe = detect_recipe(folder)
        entry = recipe.entry.path if chosen and recipe.entry else rename_entry_file(folder, recipe)
        for child in list(folder.iterdir()):
            child.rename(into / child.name)
    finally:
        shutil.rmtree(staging, ignore_errors=True)
    digest, size, files = _compute_digest(read_folder(into))
    found_entry = recipe.entry.path if recipe.entry else ""
    return BotSource(
        into,
        digest,
        size,
        files,
        recipe.language,
        bool(recipe.build),
        found_entry,
        entry,
        (),
        bool(chosen),
    )


def _compute_digest(members: Iterable[Member]) -> tuple[str, int, int]:
    """Return the SHA-256 of the files' names and contents, their total size and their number."""
    digest = hashlib.sha256()
    size = files = 0
    for member in members:
        digest.update(f"{member.name}\0{member.size}\0".encode())
        for chunk in member.content:
            digest.update(chunk)
        size += member.size
        files += 1
    return digest.hexdigest(), size, files
