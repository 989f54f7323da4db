"""Normalises file names and text, so that a bot has one digest however it was saved."""

import re
from pathlib import Path, PurePosixPath

from matches.packages.errors import PackageError, quote_name, quote_names
from matches.packages.languages import LANGUAGES, Language
from matches.packages.limits import MAX_NAME_BYTES, MIB
from matches.packages.text import decode_text
from matches.packages.uploads.code_files import CodeFile, find_code_files
from matches.packages.uploads.directories import list_files
from matches.packages.uploads.manifest import MANIFEST_NAME, read_manifest
from matches.packages.uploads.recipe import MAX_FILES_READ, Recipe

_CODE_SUFFIXES = {".h", ".hh", ".hpp", ".hxx", ".sh"} | {
    extension for language in LANGUAGES.values() for extension in language.extensions
}
# Any other file may be binary, however much it looks like text, and is never altered.
_TEXT_SUFFIXES = {
    ".csv",
    ".json",
    ".lock",
    ".md",
    ".mk",
    ".mod",
    ".sum",
    ".toml",
    ".txt",
    ".yaml",
    ".yml",
}
_TEXT_FILE_NAMES = {"licence", "license", "makefile", "readme"}
_MAX_TEXT_BYTES = 16 * MIB
_DECLARED_ENCODING = re.compile(rb"#.{0,80}coding[:=]")
_MODULE_IMPORT = r"""^import [^(\n]{0,200}["']"""
_QUOTED_EXTENSION = re.compile(r"(\.[A-Z]\w{0,3})[\"'>]")


def skip_wrapper_folders(folder: Path) -> Path:
    """Descend through folders that contain nothing but one other folder."""
    while len(inside := list(folder.iterdir())) == 1 and inside[0].is_dir():
        folder = inside[0]
    return folder


def normalise_files(folder: Path) -> None:
    _rename_manifest(folder)
    paths = list_files(folder)
    if not any(_get_suffix(path) in _CODE_SUFFIXES for path in paths):
        # Notepad adds .txt to a name.
        for path in paths:
            if _get_suffix(path) == ".txt" and _get_suffix(path[:-4]) in _CODE_SUFFIXES:
                _rename(folder / path, PurePosixPath(path).stem)
        paths = list_files(folder)
    for path in paths:
        _normalise_text(folder / path)
    _lower_case_extensions(folder, [path for path in paths if _get_suffix(path) in _CODE_SUFFIXES])


def rename_entry_file(folder: Path, recipe: Recipe) -> str:
    """Give the entry file the standard name, unless other files refer to it. Return its path."""
    entry, manifest = recipe.entry, read_manifest(folder)
    if entry is None:
        return ""
    if manifest.entry or manifest.commands:
        return entry.path
    if entry.suffix == ".java":
        name = f"{entry.find_java_names()[0]}.java"
    elif not _can_rename(entry, LANGUAGES[recipe.language], folder):
        return entry.path
    elif entry.suffix == ".js" and entry.matches(_MODULE_IMPORT):
        # Older releases of Node do not detect an ES module without this extension.
        name = "bot.mjs"
    else:
        name = f"bot{entry.suffix}"
    return _rename(folder / entry.path, name).relative_to(folder).as_posix()


def _can_rename(entry: CodeFile, language: Language, folder: Path) -> bool:
    others = [
        file
        for file in find_code_files(folder, list_files(folder), language)
        if file.path != entry.path
    ]
    if entry.depth or len(others) > MAX_FILES_READ or entry.is_used_by(others):
        return False
    # The new name must not change what an import of "bot" refers to.
    is_name_taken = any(file.stem.lower() == "bot" or "bot" in file.imports for file in others)
    return not is_name_taken and not (folder / "bot").is_dir()


def _rename_manifest(folder: Path) -> None:
    names = (MANIFEST_NAME, f"{MANIFEST_NAME}.txt")
    found = [path for path in list_files(folder) if PurePosixPath(path).name.lower() in names]
    at_top = [path for path in found if "/" not in path]
    if len(at_top) > 1:
        raise PackageError(
            f"The bot has more than one settings file: {quote_names(at_top)}. Keep only one."
        )
    if at_top:
        _rename(folder / at_top[0], MANIFEST_NAME)
    elif found:
        raise PackageError(
            f"{quote_name(found[0])} is not in the bot's top folder, so it would be ignored. "
            "Move it there, or upload only the folder that contains it."
        )


def _lower_case_extensions(folder: Path, code: list[str]) -> None:
    """Lower-case extensions, except those that the code or a command spells with capitals."""
    capitalised = [path for path in code if PurePosixPath(path).suffix != _get_suffix(path)]
    if not capitalised:
        return
    texts = (CodeFile(folder, path).text for path in sorted(code, key=str.lower)[:MAX_FILES_READ])
    mentioned = {found for text in texts for found in _QUOTED_EXTENSION.findall(text)}
    mentioned.update(_QUOTED_EXTENSION.findall(repr(read_manifest(folder).commands)))
    for path in capitalised:
        if PurePosixPath(path).suffix not in mentioned:
            _rename(folder / path, PurePosixPath(path).stem + _get_suffix(path))


def _get_suffix(path: str) -> str:
    return PurePosixPath(path).suffix.lower()


def _rename(file: Path, name: str) -> Path:
    target = file.with_name(name)
    if len(name.encode()) > MAX_NAME_BYTES or (target.exists() and not target.samefile(file)):
        return file
    return file.rename(target)


def _normalise_text(file: Path) -> None:
    suffix = _get_suffix(file.name)
    if (
        suffix not in _CODE_SUFFIXES | _TEXT_SUFFIXES | {""}
        or file.stat().st_size > _MAX_TEXT_BYTES
    ):
        return
    data = file.read_bytes()
    if not suffix and file.name.lower() not in _TEXT_FILE_NAMES and b"#!/" not in data[:6]:
        return
    is_code = suffix in _CODE_SUFFIXES or file.name == MANIFEST_NAME
    text = decode_text(data, allow_cp1252=is_code and not _DECLARED_ENCODING.search(data[:200]))
    if text is not None and (normalised := text.encode()) != data:
        file.write_bytes(normalised)
