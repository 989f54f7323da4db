"""Undoes the accidents of how a bot was saved and packed, so that one bot has one digest."""

import re
from pathlib import Path, PurePosixPath

from matches.packages.code import CodeFile, code_files
from matches.packages.errors import PackageError, listed
from matches.packages.folders import file_paths
from matches.packages.languages import LANGUAGES
from matches.packages.limits import MIB
from matches.packages.manifest import MANIFEST, read_manifest
from matches.packages.recipe import MOST_READ, Recipe
from matches.packages.text import decoded

_CODE = {".h", ".hh", ".hpp", ".hxx", ".sh"} | {
    extension for language in LANGUAGES.values() for extension in language.extensions
}
# Any other file may be binary, however much it looks like text, and is never altered.
_TEXT = {".csv", ".json", ".lock", ".md", ".mk", ".mod", ".sum", ".toml", ".txt", ".yaml", ".yml"}
_TEXT_NAMES = {"licence", "license", "makefile", "readme"}
_MAX_TEXT = 16 * MIB
_DECLARED_ENCODING = re.compile(rb"#.{0,80}coding[:=]")
_QUOTED_EXTENSION = re.compile(r"(\.[A-Z]\w{0,3})[\"'>]")


def innermost(folder: Path) -> Path:
    """The folder within any that only wrap it."""
    while len(inside := list(folder.iterdir())) == 1 and inside[0].is_dir():
        folder = inside[0]
    return folder


def tidy(folder: Path) -> None:
    paths = file_paths(folder)
    for path in paths:
        _tidy_text(folder / path)
    # A file that the code names with capitals has to keep them.
    code = [CodeFile(folder, path) for path in paths if _suffix(path) in _CODE][:MOST_READ]
    spelt = {found for file in code for found in _QUOTED_EXTENSION.findall(file.text)}
    for path in paths:
        if _meant_name(path).lower() == MANIFEST:
            if "/" in path and not any(_meant_name(it).lower() == MANIFEST for it in _top(paths)):
                raise PackageError(
                    f"{listed([path])} is not at the top of the bot, where it would be read. "
                    "Move it there, or pack only its folder."
                )
            _rename(folder / path, MANIFEST)
    spelt |= {_suffix_as_spelt(word) for it in read_manifest(folder).commands for word in it}
    for path in paths:
        if _suffix(path) in _CODE and _suffix_as_spelt(path) not in spelt - _CODE:
            _rename(folder / path, PurePosixPath(_meant_name(path)).stem + _suffix(path))


def name_entry(folder: Path, recipe: Recipe) -> str:
    """Give the entry file the usual name where nothing refers to its own. Returns its path."""
    entry = recipe.entry
    if entry is None:
        return ""
    manifest = read_manifest(folder)
    if manifest.entry or manifest.commands:
        return entry.path
    if entry.suffix == ".java":
        stem = entry.java_names()[0]
    else:
        others = code_files(folder, file_paths(folder), LANGUAGES[recipe.language])
        others = [file for file in others if file.path != entry.path]
        if entry.depth or len(others) > MOST_READ or entry.is_used_by(others):
            return entry.path
        # An import of "bot" must go on meaning what it meant.
        if "bot" in entry.imports and (folder / "bot").exists():
            return entry.path
        if any(file.stem.lower() == "bot" for file in others):
            return entry.path
        stem = "bot"
    return _rename(folder / entry.path, stem + entry.suffix).relative_to(folder).as_posix()


def _top(paths: list[str]) -> list[str]:
    return [path for path in paths if "/" not in path]


def _meant_name(path: str) -> str:
    """The file's name, without the .txt that Notepad adds."""
    name = PurePosixPath(path)
    inner = PurePosixPath(name.stem)
    added = inner.name.lower() == MANIFEST or inner.suffix.lower() in _CODE
    return name.stem if added and name.suffix.lower() == ".txt" else name.name


def _suffix_as_spelt(path: str) -> str:
    return PurePosixPath(_meant_name(path)).suffix


def _suffix(path: str) -> str:
    return _suffix_as_spelt(path).lower()


def _rename(file: Path, name: str) -> Path:
    target = file.with_name(name)
    if len(name.encode()) > 255 or (target.exists() and not target.samefile(file)):
        return file
    return file.rename(target)


def _tidy_text(file: Path) -> None:
    suffix = _suffix(file.name)
    if suffix not in _CODE | _TEXT | {""} or file.stat().st_size > _MAX_TEXT:
        return
    data = file.read_bytes()
    if not suffix and file.name.lower() not in _TEXT_NAMES and b"#!/" not in data[:6]:
        return
    code = suffix in _CODE or _meant_name(file.name).lower() == MANIFEST
    text = decoded(data, legacy=code and not _DECLARED_ENCODING.search(data[:200]))
    if text is not None and (tidied := text.encode()) != data:
        file.write_bytes(tidied)
