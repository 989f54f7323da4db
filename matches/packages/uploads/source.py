"""Turns an upload, a folder or a house bot's name into source with a digest. No file is changed."""

import hashlib
import os
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import BinaryIO, cast

import bots
from matches.house_bots import HOUSE_PREFIX
from matches.packages.builds.plans import suits_release_0_1
from matches.packages.builds.plans.python import is_inside_package
from matches.packages.errors import (
    AmbiguousEntryError,
    BotNotFoundError,
    PackageError,
    quote_name,
    quote_names,
)
from matches.packages.languages import LANGUAGES
from matches.packages.layouts.manifest import MANIFEST_NAME
from matches.packages.layouts.project import MAX_FILES_READ, Project
from matches.packages.layouts.recipe import Recipe, choose_recipe, record_entry
from matches.packages.limits import MAX_PACKED
from matches.packages.uploads.archives import ARCHIVE_SUFFIXES, check_packed_size, pack, read_upload
from matches.packages.uploads.directories import make_read_error, read_folder
from matches.packages.uploads.members import Member, decode_name, make_folder
from matches.packages.uploads.selection import copy_folder, copy_members
from matches.params import Param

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
    # The entry file's path in the source, and in the build's copy. They rarely differ.
    found_entry: str
    entry: str
    # Sentences for the author: what was left out or repaired, and which other programs there are.
    notes: tuple[str, ...] = ()
    # Whether a worker of release 0.1 would build it wrongly.
    needs_new_worker: bool = False
    # The parameters that bot.toml declares, or None if it has no table [params].
    params: tuple[Param, ...] | None = None
    # Whether it uses `spades.encoding`, which the engine of an older worker does not have.
    imports_encoding: bool = False
    # The same for `spades.batch`, which also needs NumPy.
    imports_batch: bool = False


def unpack(
    file: BinaryIO, filename: str, into: Path, entry: str = "", max_packed: int = MAX_PACKED
) -> BotSource:
    """Unpack an upload (a seekable file) into an empty or new folder, without running it.

    Raises `AmbiguousEntryError` if several programs could be the bot and `entry` names none.
    """
    members = read_upload(file, filename, max_packed)
    return _write_source(partial(copy_members, members), _strip_suffix(filename), into, entry)


def load(bot: str | Path, into: Path, entry: str = "", max_packed: int = MAX_PACKED) -> BotSource:
    """Load a BOT argument of the command line, with the same rules and limits as an upload."""
    path = _locate(bot)
    if not path.is_dir():
        with _open_file(path) as file:
            return unpack(file, path.name, into, entry, max_packed)
    source = _write_source(partial(copy_folder, path), bot_name(bot), into, entry)
    # Packing is slow, so it is tried only for a source that is near the limit or over it.
    if source.size > max_packed * 0.8:
        with tempfile.TemporaryFile() as packed:
            pack(source.folder, packed)
            check_packed_size(packed.tell(), max_packed)
    return source


@contextmanager
def open_as_upload(
    bot: str | Path, max_packed: int = MAX_PACKED, report: Callable[[str], None] = lambda note: None
) -> Iterator[tuple[str, BinaryIO]]:
    """Open a BOT argument as a file name and a file to upload. A folder is zipped, and
    `report` is told what was left out of it.

    The language is not checked here, because the arena may know more languages than this machine.
    """
    path = _locate(bot)
    with ExitStack() as stack:
        if path.is_dir():
            copy = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="spar-source-")))
            for note in copy_folder(path, copy):
                report(note)
            name = f"{bot_name(bot)}.zip"
            file = cast(BinaryIO, stack.enter_context(tempfile.TemporaryFile()))
            pack(copy, file)
        else:
            name, file = path.name, stack.enter_context(_open_file(path))
        check_packed_size(file.seek(0, os.SEEK_END), max_packed)
        file.seek(0)
        yield decode_name(name), file


def bot_name(bot: str | Path) -> str:
    """Return the stem of a BOT argument's file or folder, or a house bot's name."""
    if str(bot).startswith(HOUSE_PREFIX):
        return str(bot).removeprefix(HOUSE_PREFIX)
    path = Path(bot)
    if path.is_dir():
        return path.resolve().name if path.name in ("", "..") else path.name
    return _strip_suffix(path.name)


def _strip_suffix(name: str) -> str:
    for suffix in ARCHIVE_SUFFIXES:
        if name.lower().endswith(suffix):
            return name[: -len(suffix)]
    return Path(name).stem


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


def _write_source(
    copy: Callable[[Path], list[str]], name: str, into: Path, chosen: str
) -> BotSource:
    make_folder(into)
    # This name cannot clash with a file of the bot, since hidden files are left out.
    staging = into / ".unpacking"
    notes: list[str] = []
    try:
        folder = staging / "files"
        notes += copy(folder)
        while len(inside := list(folder.iterdir())) == 1 and inside[0].is_dir():
            folder, name = inside[0], inside[0].name
        if not inside:
            raise PackageError("The bot is empty. Use the folder that contains its source code.")
        recipe = choose_recipe(folder, chosen)
        if _needs_own_folder(recipe, name):
            make_folder(outer := staging / "package")
            folder.rename(outer / (name if name.isidentifier() and len(name) < 60 else "bot"))
            recipe, folder = choose_recipe(outer, chosen), outer
        found_entry = recipe.project.paths[recipe.entry.path] if recipe.entry else ""
        notes += recipe.project.describe_unreadable_settings()
        repairs = recipe.project.describe_repairs()
        needs_new_worker = bool(repairs) or not suits_release_0_1(recipe)
        imports_encoding = imports_engine_module(recipe.project, "encoding")
        imports_batch = imports_engine_module(recipe.project, "batch")
        if not recipe.is_implied:
            record_entry(folder, found_entry)
        for child in list(folder.iterdir()):
            child.rename(into / child.name)
    except PackageError as error:
        if not isinstance(error, AmbiguousEntryError):
            # What was left out may be the cause.
            error.args = (" ".join([str(error), *notes])[:2500],)
        raise
    finally:
        shutil.rmtree(staging, ignore_errors=True)
    if others := [file.path for file in recipe.others]:
        notes.append(f"Other programs, which are not used as the bot: {quote_names(others)}.")
    digest, size = _compute_digest(read_folder(into))
    return BotSource(
        into,
        digest,
        size,
        len(recipe.project.paths),
        recipe.language,
        bool(recipe.build),
        found_entry,
        recipe.entry.path if recipe.entry else "",
        (*notes, *repairs),
        needs_new_worker,
        recipe.project.manifest.params,
        imports_encoding,
        imports_batch,
    )


def imports_engine_module(project: Project, name: str) -> bool:
    """Whether the bot imports this module of `spades`, and has no copy of its own."""
    files = project.find_code(LANGUAGES["python"])
    has_own = any(file.path.endswith(f"spades/{name}.py") for file in files)
    # Searching the text is much quicker than listing its imports.
    likely = (file for file in files[:MAX_FILES_READ] if "spades" in file.text)
    return not has_own and any(f"spades.{name}" in file.imports for file in likely)


def _needs_own_folder(recipe: Recipe, name: str) -> bool:
    """Whether the files are a Python package, which imports itself by its folder's name."""
    if recipe.entry is None or MANIFEST_NAME in recipe.project.paths:
        return False
    return is_inside_package(recipe.entry, recipe.project, name)


def _compute_digest(members: Iterable[Member]) -> tuple[str, int]:
    """Return the SHA-256 of the files' names and contents, and their total size."""
    digest = hashlib.sha256()
    size = 0
    for member in members:
        digest.update(f"{member.name}\0{member.size}\0".encode())
        for chunk in member.content:
            digest.update(chunk)
        size += member.size
    return digest.hexdigest(), size
