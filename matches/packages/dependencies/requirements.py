"""Reads what a Python project asks for, from requirements.txt and pyproject.toml.

Only names, versions, extras and markers are taken. No URL, path or option reaches the installer.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from matches.packages.errors import PackageError, quote_name
from matches.packages.languages import LANGUAGES
from matches.packages.text import decode_text, parse_toml

MAX_LINES = 2000
MAX_LINE_CHARACTERS = 1000
MAX_FILES = 20
# A file with hashes has some 10 kB for each package, and uv.lock has several times that.
MAX_FILE_BYTES = 4 << 20
# Notepad adds a second .txt, and Windows hides it.
_FILE_NAME = re.compile(r"requirements?(\.txt)+", re.IGNORECASE)
_INCLUDE = re.compile(r"(?:-(r|c)|--(r)equirement|--(c)onstraint)[\s=]*(.+)")
_THIS_PROJECT = re.compile(r"(?:(?:-e|--editable)\s*)?\./?(?:\[.*\])?")
# Packages that are imported, and often asked for, by another name.
ALIASES = {"sklearn": "scikit-learn", "yaml": "pyyaml", "dotenv": "python-dotenv", "pil": "pillow"}
# These bring their own NumPy.
_NUMPY_USERS = {"numpy", "scipy", "pandas", "numba", "scikit-learn", "onnxruntime", "lightgbm"}


@dataclass
class Requirements:
    """Names are in their canonical form, such as scikit-learn."""

    wanted: list[Requirement] = field(default_factory=list)
    # These limit a package's version if it is installed, but do not ask for it.
    constraints: list[Requirement] = field(default_factory=list)
    lock_files: list[Path] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def __bool__(self) -> bool:
        return bool(self.wanted or self.warnings)

    def read_locked_versions(self) -> list[str]:
        """Return the pins in uv.lock or poetry.lock, which are too large to read on the site."""
        pins = []
        for path in self.lock_files:
            with suppress(PackageError):
                packages = parse_toml(_read_bytes(path), path.name).get("package")
                for package in packages[:MAX_LINES] if isinstance(packages, list) else []:
                    pins.append(f"{_get(package, 'name')}=={_get(package, 'version')}")
        return pins


def read_requirements(source: Path, language: str, entry: str | None = None) -> Requirements:
    """Read the files nearest to the entry file: those beside it, or in a folder above it."""
    reader = _Reader(source)
    if "python" in (language, LANGUAGES[language].extends):
        for parent in PurePosixPath(entry or "bot.py").parents:
            reader.read_folder(source / parent)
            if reader.found:
                break
    return reader.found


def declares_numpy(source: Path, entry: str | None = None) -> bool:
    wanted = read_requirements(source, "python", entry).wanted
    return any(each.name in _NUMPY_USERS for each in wanted)


class _Reader:
    def __init__(self, source: Path) -> None:
        self.found = Requirements()
        self._source = source.resolve()
        self._files: set[Path] = set()
        self._line_count = 0

    def read_folder(self, folder: Path) -> None:
        files = sorted(path for path in folder.resolve().glob("*") if path.is_file())
        # The versions in requirements.txt win over those in pyproject.toml, so it goes first.
        for path in sorted(files, key=lambda path: path.name == "pyproject.toml"):
            try:
                if _FILE_NAME.fullmatch(path.name):
                    self._read_list(path, self.found.wanted)
                elif path.name == "pyproject.toml":
                    self._read_pyproject(parse_toml(_read_bytes(path), path.name))
                elif path.name in ("uv.lock", "poetry.lock"):
                    self.found.lock_files.append(path)
            except PackageError as error:
                self._warn(str(error))

    def _read_list(self, path: Path, into: list[Requirement]) -> None:
        if path in self._files:
            return
        self._files.add(path)
        if len(self._files) > MAX_FILES:
            raise PackageError(f"Only {MAX_FILES} requirements files are read. Join them into one.")
        name = quote_name(path.relative_to(self._source).as_posix())
        # Only comments can have letters outside ASCII, so a local code page need not be known.
        text = decode_text(_read_bytes(path))
        if text is None:
            raise PackageError(f"{name} is not a text file. Save it as UTF-8.")
        for number, line in _split_lines(text):
            place = f"Line {number} of {name}"
            self._count_line()
            if include := _INCLUDE.fullmatch(line):
                is_constraint = "c" in include.groups()[:3]
                target = self.found.constraints if is_constraint else into
                self._include(path.parent, include[4], target, place)
            elif not _THIS_PROJECT.fullmatch(line):
                self._add(line, into, place)

    def _include(self, folder: Path, name: str, into: list[Requirement], place: str) -> None:
        path = None
        with suppress(OSError, ValueError):
            candidate = (folder / name.strip("\"'").replace("\\", "/")).resolve()
            if candidate.is_relative_to(self._source) and candidate.is_file():
                path = candidate
        if path:
            self._read_list(path, into)
        else:
            self._warn(f"{place} is ignored, because the bot has no file {quote_name(name)}.")

    def _read_pyproject(self, document: dict[str, Any]) -> None:
        lines = _get(document, "project", "dependencies") or []
        if not isinstance(lines, list):
            raise PackageError('In pyproject.toml, dependencies must be a list, such as ["numpy"].')
        poetry = _get(document, "tool", "poetry", "dependencies")
        if isinstance(poetry, dict) and not lines:
            lines = [_convert_poetry(*item) for item in poetry.items() if item[0] != "python"]
        declared: list[Requirement] = []
        for line in filter(None, lines):
            self._count_line()
            self._add(str(line), declared, "A dependency in pyproject.toml")
        listed = {requirement.name for requirement in self.found.wanted}
        self.found.wanted += [each for each in declared if each.name not in listed]

    def _add(self, line: str, into: list[Requirement], place: str) -> None:
        ignored = f"{place}, {quote_name(_hide_password(line))}, is ignored."
        requirement = None
        # The parser is recursive, and a line is user input.
        with suppress(InvalidRequirement, RecursionError):
            requirement = Requirement(line) if len(line) <= MAX_LINE_CHARACTERS else None
        # conda's `pip freeze` names the directory in which conda built each package.
        if requirement and (requirement.url or "").startswith("file:///"):
            requirement.url = None
            self._warn("Paths after @ are ignored. Those packages come from the package index.")
        if "://" in line if requirement is None else requirement.url:
            self._warn(f"{ignored} Packages come only from the package index, not from URLs.")
        elif line.startswith("-"):
            self._warn(f"{ignored} Of pip's options, only -r and -c are supported.")
        elif requirement is None:
            self._warn(f"{ignored} Write one package per line, such as numpy or numpy==2.2.1.")
        elif requirement.name.endswith((".whl", ".tar.gz", ".zip")):
            self._warn(f"{ignored} Packages come only from the package index, not from files.")
        else:
            name = canonicalize_name(requirement.name)
            requirement.name = ALIASES.get(name, name)
            if name in ALIASES:
                self._warn(f"{name} is read as {requirement.name}, which is that package's name.")
            # The versions of the PyPI package sklearn, such as 0.0, are not scikit-learn's.
            if name in ALIASES and str(requirement.specifier).startswith("==0.0"):
                requirement = Requirement(requirement.name)
            into.append(requirement)

    def _count_line(self) -> None:
        self._line_count += 1
        if self._line_count > MAX_LINES:
            raise PackageError(f"Only the first {MAX_LINES:,} requirements are read.")

    def _warn(self, warning: str) -> None:
        if warning not in self.found.warnings:
            self.found.warnings.append(warning)


def _read_bytes(path: Path) -> bytes:
    if path.stat().st_size > MAX_FILE_BYTES:
        raise PackageError(
            f"{quote_name(path.name)} is ignored. It is over {MAX_FILE_BYTES >> 20} MiB."
        )
    return path.read_bytes()


def _split_lines(text: str) -> Iterator[tuple[int, str]]:
    """Yield each line's number and its words, without comments, hashes or continuations."""
    first, words = 0, []
    for number, line in enumerate([*text.splitlines(), ""], 1):
        first = first or number
        line = line.partition("#")[0].strip()
        words += line.removesuffix("\\").split()
        if not line.endswith("\\"):
            if joined := re.sub(r" ?--hash[= ]\S+", "", " ".join(words)):
                yield first, joined
            first, words = 0, []


def _hide_password(line: str) -> str:
    return re.sub(r"://[^/ ]{1,300}@", "://", line[:MAX_LINE_CHARACTERS])


def _get(table: Any, *keys: str) -> Any:
    for key in keys:
        table = table.get(key) if isinstance(table, dict) else None
    return table


def _convert_poetry(name: str, value: Any) -> str:
    """Write one of Poetry's dependencies in the standard syntax. Return "" if it is optional."""
    table = value if isinstance(value, dict) else {"version": value}
    if table.get("optional"):
        return ""
    if not isinstance(table.get("version"), str):
        return f"{name} = {value}"
    extras = table.get("extras")
    name += f"[{','.join(map(str, extras))}]" if isinstance(extras, list) else ""
    versions = ",".join(filter(None, map(_convert_poetry_range, table["version"].split(","))))
    return name + versions + (f"; {table['markers']}" if "markers" in table else "")


def _convert_poetry_range(text: str) -> str:
    text = text.strip()
    if found := re.fullmatch(r"([\^~])\s*(\d+(?:\.\d+)*)", text):
        parts = found[2].split(".")
        # ^ keeps the first part that is not zero, and ~ keeps the first two.
        kept = next((n for n, part in enumerate(parts, 1) if part != "0"), len(parts))
        return f">={found[2]},=={'.'.join(parts[: kept if found[1] == '^' else 2])}.*"
    return "" if text == "*" else f"=={text}" if text[:1].isdigit() else text
