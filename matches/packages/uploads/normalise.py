"""Undoes the accidents of how a bot was saved and packed, so that one bot has one digest."""

import re
from pathlib import Path, PurePosixPath

from matches.packages.errors import PackageError, listed, quoted
from matches.packages.languages import LANGUAGES, Language
from matches.packages.limits import MAX_NAME_BYTES, MIB
from matches.packages.text import decoded
from matches.packages.uploads.code_files import CodeFile, code_files
from matches.packages.uploads.directories import file_paths
from matches.packages.uploads.manifest import MANIFEST, read_manifest
from matches.packages.uploads.recipe import MOST_READ, Recipe

_CODE = {".h", ".hh", ".hpp", ".hxx", ".sh"} | {
    extension for language in LANGUAGES.values() for extension in language.extensions
}
# Any other file may be binary, however much it looks like text, and is never altered.
_TEXT = {".csv", ".json", ".lock", ".md", ".mk", ".mod", ".sum", ".toml", ".txt", ".yaml", ".yml"}
_TEXT_NAMES = {"licence", "license", "makefile", "readme"}
_MAX_TEXT = 16 * MIB
_DECLARED_ENCODING = re.compile(rb"#.{0,80}coding[:=]")
_MODULE_IMPORT = r"""^import [^(\n]{0,200}["']"""
_QUOTED_EXTENSION = re.compile(r"(\.[A-Z]\w{0,3})[\"'>]")


def innermost(folder: Path) -> Path:
    """The folder within any that only wrap it."""
    while len(inside := list(folder.iterdir())) == 1 and inside[0].is_dir():
        folder = inside[0]
    return folder


def tidy(folder: Path) -> None:
    _name_manifest(folder)
    paths = file_paths(folder)
    if not any(_suffix(path) in _CODE for path in paths):
        # Notepad adds .txt to a name.
        for path in paths:
            if _suffix(path) == ".txt" and _suffix(path[:-4]) in _CODE:
                _rename(folder / path, PurePosixPath(path).stem)
        paths = file_paths(folder)
    for path in paths:
        _tidy_text(folder / path)
    _lower_extensions(folder, [path for path in paths if _suffix(path) in _CODE])


def name_entry(folder: Path, recipe: Recipe) -> str:
    """Give the entry file the usual name where nothing refers to its own. Returns its path."""
    entry, manifest = recipe.entry, read_manifest(folder)
    if entry is None:
        return ""
    if manifest.entry or manifest.commands:
        return entry.path
    if entry.suffix == ".java":
        name = f"{entry.java_names()[0]}.java"
    elif not _is_free_to_rename(entry, LANGUAGES[recipe.language], folder):
        return entry.path
    elif entry.suffix == ".js" and entry.matches(_MODULE_IMPORT):
        # Only the newer releases of Node see for themselves that it is a module.
        name = "bot.mjs"
    else:
        name = f"bot{entry.suffix}"
    return _rename(folder / entry.path, name).relative_to(folder).as_posix()


def _is_free_to_rename(entry: CodeFile, language: Language, folder: Path) -> bool:
    others = [
        it for it in code_files(folder, file_paths(folder), language) if it.path != entry.path
    ]
    if entry.depth or len(others) > MOST_READ or entry.is_used_by(others):
        return False
    # An import of "bot" must go on meaning what it meant.
    meant = any(it.stem.lower() == "bot" or "bot" in it.imports for it in others)
    return not meant and not (folder / "bot").is_dir()


def _name_manifest(folder: Path) -> None:
    names = (MANIFEST, f"{MANIFEST}.txt")
    found = [path for path in file_paths(folder) if PurePosixPath(path).name.lower() in names]
    at_top = [path for path in found if "/" not in path]
    if len(at_top) > 1:
        raise PackageError(f"The bot has both {listed(at_top)}. Keep the one that is meant.")
    if at_top:
        _rename(folder / at_top[0], MANIFEST)
    elif found:
        raise PackageError(
            f"{quoted(found[0])} is not at the top of the bot, where it would be read. "
            "Move it there, or pack only its folder."
        )


def _lower_extensions(folder: Path, code: list[str]) -> None:
    """But not one that the code or a command spells with capitals, and so depends on."""
    odd = [path for path in code if PurePosixPath(path).suffix != _suffix(path)]
    if not odd:
        return
    texts = (CodeFile(folder, path).text for path in sorted(code, key=str.lower)[:MOST_READ])
    spelt = {found for text in texts for found in _QUOTED_EXTENSION.findall(text)}
    spelt.update(_QUOTED_EXTENSION.findall(repr(read_manifest(folder).commands)))
    for path in odd:
        if PurePosixPath(path).suffix not in spelt:
            _rename(folder / path, PurePosixPath(path).stem + _suffix(path))


def _suffix(path: str) -> str:
    return PurePosixPath(path).suffix.lower()


def _rename(file: Path, name: str) -> Path:
    target = file.with_name(name)
    if len(name.encode()) > MAX_NAME_BYTES or (target.exists() and not target.samefile(file)):
        return file
    return file.rename(target)


def _tidy_text(file: Path) -> None:
    suffix = _suffix(file.name)
    if suffix not in _CODE | _TEXT | {""} or file.stat().st_size > _MAX_TEXT:
        return
    data = file.read_bytes()
    if not suffix and file.name.lower() not in _TEXT_NAMES and b"#!/" not in data[:6]:
        return
    code = suffix in _CODE or file.name == MANIFEST
    text = decoded(data, legacy=code and not _DECLARED_ENCODING.search(data[:200]))
    if text is not None and (tidied := text.encode()) != data:
        file.write_bytes(tidied)
