"""Inspects a bot's source files for imports and main functions, without running them."""

import re
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path, PurePosixPath

from matches.packages.languages import LANGUAGES, Language

# This much is read from each end of a file, which is enough to find its imports and main function.
_SAMPLE_BYTES = 64 * 1024
_IMPORT_LINE = re.compile(r"\b(?:import|require|include|from\b|mod\b).{0,200}")
_TEST_PATH = re.compile(r"(?:^|/)(?:tests?/|test_|conftest\.)|(?:[._]test|Test)\.\w+$")
_LIBRARY_PATH = re.compile(r"(?:^|/)(?:node_modules|vendor)/")
_JAVA_TYPE = re.compile(r"^((?:\w+ ){0,3})(?:class|interface|enum|record) +(\w{1,100})", re.M)


class CodeFile:
    def __init__(self, folder: Path, path: str) -> None:
        self._file = folder / path
        self.path = path
        self.stem = PurePosixPath(path).stem
        self.suffix = PurePosixPath(path).suffix
        self.depth = path.count("/")
        self.is_test = _TEST_PATH.search(path) is not None
        # A test or a third-party library is unlikely to be the entry file.
        self.is_auxiliary = self.is_test or _LIBRARY_PATH.search(path) is not None

    @property
    def text(self) -> str:
        with self._file.open("rb") as file:
            start = file.read(_SAMPLE_BYTES)
            file.seek(max(file.tell(), self._file.stat().st_size - _SAMPLE_BYTES))
            return (start + file.read()).decode(errors="replace")

    @cached_property
    def imports(self) -> set[str]:
        """Every word that follows an import. This finds too many, but works in any language."""
        return set(re.findall(r"[\w-]+", " ".join(_IMPORT_LINE.findall(self.text)[:200])))

    @property
    def includes(self) -> set[str]:
        """The names of the files that a C or C++ file includes."""
        found = re.findall(r'^#include "(.{1,200}?)"', self.text, re.MULTILINE)
        return {PurePosixPath(path).name for path in found}

    def matches(self, pattern: str) -> bool:
        return bool(pattern) and re.search(pattern, self.text, re.MULTILINE) is not None

    def is_used_by(self, others: Iterable["CodeFile"]) -> bool:
        return any(self.stem in other.imports for other in others if other is not self)

    def find_java_names(self) -> tuple[str, str]:
        """Return the file name that Java requires, and the full name of the class with `main`."""
        text = self.text
        types = list(_JAVA_TYPE.finditer(text))
        main = re.search(LANGUAGES["java"].main, text)
        before_main = [found[2] for found in types if main and found.start() < main.start()]
        name = before_main[-1] if before_main else self.stem
        public = next((found[2] for found in types if "public" in found[1]), name)
        package = re.search(r"^package +([\w.]{1,200}) *;", text, re.MULTILINE)
        return public, f"{package[1]}.{name}" if package else name


def find_code_files(folder: Path, paths: Iterable[str], *languages: Language) -> list[CodeFile]:
    """Return the files in these languages, with the likeliest entry files first."""
    extensions = {
        extension for language in languages for extension in language.extensions + language.also
    }
    files = [CodeFile(folder, path) for path in paths if PurePosixPath(path).suffix in extensions]
    return sorted(files, key=lambda file: (file.is_auxiliary, file.depth, file.path))
