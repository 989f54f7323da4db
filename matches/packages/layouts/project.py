"""A stored source as its build sees it. Names and encodings are repaired here, never on disk."""

import codecs
import os
import posixpath
import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path, PurePosixPath

from charset_normalizer import from_bytes

from matches.packages.errors import PackageError, quote_name, quote_names
from matches.packages.languages import LANGUAGES, Language
from matches.packages.layouts.code_files import CodeFile, is_aside
from matches.packages.layouts.manifest import (
    MANIFEST_NAME,
    Manifest,
    parse_manifest,
)
from matches.packages.limits import MAX_NAME_BYTES, MIB
from matches.packages.uploads.directories import list_files, read_file
from matches.packages.uploads.members import Member

# Records the entry file in a stored source. Being hidden, it is never taken from an upload.
RECORD_NAME = ".spar.json"
# The site does this during an HTTP request, so the number of source files read is limited.
MAX_FILES_READ = 200

_MAX_TEXT_BYTES = 16 * MIB
_HEADER_SUFFIXES = {".h", ".hh", ".hpp", ".hxx"}
_SCRIPT_NAME = re.compile(r"(?:^|/)(?:(?:gnu)?makefile|.*\.(?:mk|sh))$", re.IGNORECASE)
_BUILD_FILE_NAMES = {MANIFEST_NAME, "go.mod", "Cargo.toml", "package.json", "CMakeLists.txt"}
# Between the two Windows code pages this is a guess, which `describe_repairs` shows.
_ENCODINGS = ["utf_16", "cp1252", "cp1251"]
_DECLARED_ENCODING = re.compile(rb"#.{0,80}coding[:=]")
_QUOTED_EXTENSION = re.compile(r"(\.[A-Z]\w{0,3})[\"'>]")


class Project:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        # Maps each path in the build to the path under which the file is stored.
        self.paths = {path: path for path in list_files(folder) if path != RECORD_NAME}
        self._code_suffixes = _HEADER_SUFFIXES.union(*(x.extensions for x in LANGUAGES.values()))
        self._files: dict[str, CodeFile] = {}
        self.manifest = self._read_manifest()
        self._repair_extensions()

    def get(self, path: str) -> CodeFile:
        if path not in self._files:
            stored = self.paths[path]
            self._files[path] = CodeFile(path, lambda: self._read_sample(path, stored))
        return self._files[path]

    def find_code(self, *languages: Language) -> list[CodeFile]:
        """Return the files in these languages, with the likeliest entry files first."""
        suffixes = tuple(suffix for each in languages for suffix in each.extensions + each.also)
        files = [self.get(path) for path in self.paths if path.endswith(suffixes)]
        return sorted(files, key=lambda file: (file.is_auxiliary, file.depth, file.path))

    def find_above(self, path: str, *names: str) -> str:
        """Return the nearest file with one of these names in a folder above `path`, or ""."""
        nearby = (
            (folder / name).as_posix() for folder in PurePosixPath(path).parents for name in names
        )
        return next((found for found in nearby if found in self.paths), "")

    def rename(self, path: str, name: str) -> str:
        """Give a file another name in the build, if that name is free. Return its path."""
        target = posixpath.join(posixpath.dirname(path), name)
        if len(name.encode()) > MAX_NAME_BYTES or self.has(target):
            return path
        self.paths[target] = self.paths.pop(path)
        return target

    def has(self, path: str) -> bool:
        """Whether there is a file or folder with this path."""
        return path in self.paths or path in self.folders

    @cached_property
    def folders(self) -> set[str]:
        parents = {posixpath.dirname(path) for path in self.paths}
        return parents | {str(above) for path in parents for above in PurePosixPath(path).parents}

    def read(self, path: str) -> bytes:
        stored = self.paths[path]
        return self._repair_text(path, stored) or (self.folder / stored).read_bytes()

    def read_members(self) -> Iterator[Member]:
        """Yield the files of the build's copy."""
        for path, stored in self.paths.items():
            if (data := self._repair_text(path, stored)) is not None:
                yield Member(path, len(data), [data])
            else:
                file = self.folder / stored
                yield Member(path, file.stat().st_size, read_file(file))

    def describe_repairs(self) -> list[str]:
        renamed = [
            f"{quote_name(stored)} is renamed to {quote_name(path)} in the build's copy."
            for path, stored in self.paths.items()
            if path != stored
        ]
        converted, guesses = [], []
        for path, stored in self.paths.items():
            if (data := self._repair_text(path, stored)) is not None:
                converted.append(stored)
                # Only a guess between code pages can be wrong, and this shows its result.
                guessed = re.search(r"\w{0,12}[^\0-\x7f]\w{0,12}", data.decode(errors="replace"))
                guesses += [guessed[0]] if guessed else []
        if not converted:
            return renamed
        note = f"Converted to UTF-8 and LF in the build's copy: {quote_names(converted)}."
        if guesses:
            note += f" If {quote_name(guesses[0])} is not what you wrote, save your files as UTF-8."
        return [*renamed, note]

    def describe_unreadable_settings(self) -> list[str]:
        return [
            f"{name} is not valid, so Spar could not look for the entry file in it."
            for name in ("package.json", "pyproject.toml", "Cargo.toml")
            if name in self.paths and self.get(name).settings is None
        ]

    def _read_sample(self, path: str, stored: str) -> bytes:
        """Read both ends of a file, which is enough to find its imports and its main function."""
        size = 64 * 1024
        if (data := self._repair_text(path, stored)) is not None:
            return data[:size] + data[size:][-size:]
        with (self.folder / stored).open("rb") as file:
            start = file.read(size)
            file.seek(max(len(start), file.seek(0, os.SEEK_END) - size))
            return start + file.read()

    def _repair_text(self, path: str, stored: str) -> bytes | None:
        """Return the content of source code that its tools could not read, or None for the rest."""
        file, suffix = self.folder / stored, PurePosixPath(path).suffix.lower()
        is_code = suffix in self._code_suffixes or posixpath.basename(path) in _BUILD_FILE_NAMES
        is_script = _SCRIPT_NAME.search(path) is not None
        if (suffix and not is_code and not is_script) or file.stat().st_size > _MAX_TEXT_BYTES:
            return None
        data = repaired = file.read_bytes()
        # Only the commands in a bot.toml start a source file by its #! line.
        if b"#!/" in data[:6] and (MANIFEST_NAME in self.paths or not is_code):
            is_script = True
        is_utf8 = data.decode(errors="ignore").encode() == data
        is_readable = is_utf8 or _DECLARED_ENCODING.search(data[:200])
        # Cargo verifies the files of a vendored crate.
        if not (is_code or is_script) or self.find_above(path, ".cargo-checksum.json"):
            return None
        if not is_readable and (guess := from_bytes(data, cp_isolation=_ENCODINGS).best()):
            repaired = str(guess).encode()
        repaired = repaired.removeprefix(codecs.BOM_UTF8)
        if is_script or repaired != data:
            repaired = repaired.replace(b"\r\n", b"\n")
        # Whatever its name, a file with null bytes is data.
        return None if repaired == data or b"\0" in repaired else repaired

    def _read_manifest(self) -> Manifest:
        # Notepad adds .txt to a name.
        names = (MANIFEST_NAME, f"{MANIFEST_NAME}.txt")
        found = [path for path in self.paths if posixpath.basename(path).lower() in names]
        at_top = [path for path in found if "/" not in path]
        if len(at_top) > 1:
            raise PackageError(
                f"The bot has more than one settings file: {quote_names(at_top)}. Keep only one."
            )
        if at_top:
            return parse_manifest(
                self._read_sample(self.rename(at_top[0], MANIFEST_NAME), at_top[0])
            )
        if misplaced := [path for path in found if not is_aside(path)]:
            raise PackageError(
                f"{quote_name(misplaced[0])} is not in the bot's top folder, so it would be "
                "ignored. Move it there, or upload only the folder that contains it."
            )
        return Manifest()

    def _repair_extensions(self) -> None:
        """Repair bot.py.txt if there is no other code, and BOT.PY unless the code spells it so."""

        def list_code(ending: str = "") -> list[PurePosixPath]:
            endings = tuple(suffix + ending for suffix in self._code_suffixes)
            return [PurePosixPath(p) for p in sorted(self.paths) if p.lower().endswith(endings)]

        for path in [] if list_code() else list_code(".txt"):
            self.rename(str(path), path.stem)
        code = list_code()
        if capitalised := [path for path in code if not path.suffix.islower()]:
            texts = [self.get(str(path)).text for path in code[:MAX_FILES_READ]]
            mentioned = _QUOTED_EXTENSION.findall("".join(texts) + repr(self.manifest.commands))
            for path in capitalised:
                if path.suffix not in mentioned:
                    self.rename(str(path), path.stem + path.suffix.lower())
