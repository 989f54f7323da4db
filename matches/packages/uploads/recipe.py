"""Detects a bot's language, its entry file and its commands, from bot.toml or from its files."""

import json
import re
from pathlib import Path
from typing import NamedTuple

from matches.packages.errors import (
    AmbiguousEntryError,
    PackageError,
    UnknownEntryError,
    quote_name,
    quote_names,
)
from matches.packages.languages import LANGUAGES, Language
from matches.packages.uploads.code_files import CodeFile, find_code_files
from matches.packages.uploads.directories import list_files
from matches.packages.uploads.manifest import MANIFEST_NAME, Manifest, read_manifest
from matches.packages.uploads.members import normalise_path

# The site does this during an HTTP request, so the number of source files read is limited.
MAX_FILES_READ = 200
_USUAL_NAMES = {"bot", "main", "index", "__main__"}
_NEEDS_ENTRY = re.compile(r"\{(entry|sources|siblings|class)\}")
_GUARDED_MAIN = r"__main__|require\.main"


class Recipe(NamedTuple):
    """How to build and start a bot. The commands still contain placeholders such as {entry}."""

    language: str
    # None if the commands in bot.toml do not need an entry file.
    entry: CodeFile | None
    build: tuple[str, ...]
    run: tuple[str, ...]


def detect_recipe(folder: Path) -> Recipe:
    paths = list_files(folder)
    manifest = read_manifest(folder)
    if (folder / ".spar.json").is_file():
        manifest = manifest._replace(**json.loads((folder / ".spar.json").read_bytes()))
    key = manifest.language or _detect_language_from_commands(manifest, folder, paths)
    languages = [LANGUAGES[key]] if key else list(LANGUAGES.values())
    files = find_code_files(folder, paths, *languages)[:MAX_FILES_READ]
    entry = None
    if manifest.entry:
        entry = CodeFile(folder, _find_stated_entry(manifest.entry, paths))
    elif not key or _NEEDS_ENTRY.search(repr(_get_commands(manifest, LANGUAGES[key]))):
        entry = _detect_entry(files, paths, languages)
    if entry and not key:
        key = _detect_language_from_entry(entry)
    key = _refine_language(key, files)
    for command in manifest.commands:
        _check_program_allowed(command[0], LANGUAGES[key], paths)
    return Recipe(key, entry, *_get_commands(manifest, LANGUAGES[key]))


def _get_commands(
    manifest: Manifest, language: Language
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    build = language.build if manifest.build is None else manifest.build
    return build, manifest.run or language.run


def _get_base_languages() -> dict[str, Language]:
    return {key: language for key, language in LANGUAGES.items() if not language.extends}


def _detect_language_from_commands(manifest: Manifest, folder: Path, paths: list[str]) -> str:
    """Return the language that bot.toml's commands or the bot's files point to, or ""."""
    if not manifest.commands:
        return ""
    called = {command[0] for command in manifest.commands}
    suffixes = {file.suffix for file in find_code_files(folder, paths, *LANGUAGES.values())}
    languages = _get_base_languages()
    by_program = [key for key in languages if languages[key].programs[0] in called]
    by_files = [key for key in languages if suffixes.intersection(languages[key].extensions)]
    if by_files == ["c", "cpp"]:
        return "cpp"
    for keys in (by_program, by_files):
        if len(keys) == 1:
            return keys[0]
    if manifest.entry:
        return ""
    raise PackageError(
        f"{MANIFEST_NAME} has commands, but Spar cannot tell which language they need. "
        f'Add a line such as language = "c", with one of {", ".join(LANGUAGES)}. '
        "An arena's operator can add others."
    )


def _detect_language_from_entry(entry: CodeFile) -> str:
    for key, language in _get_base_languages().items():
        if entry.suffix in language.extensions:
            return key
    raise PackageError(
        f"Spar cannot tell the language of {quote_name(entry.path)} from its name. "
        f'Add a line such as language = "python" to {MANIFEST_NAME}.'
    )


def _refine_language(key: str, files: list[CodeFile]) -> str:
    """Switch to a variant whose `when` matches, such as python-numpy if NumPy is imported."""
    for variant, language in LANGUAGES.items():
        if language.extends == key and any(
            file.suffix in language.extensions
            and not file.is_auxiliary
            and file.matches(language.when)
            for file in files
        ):
            return variant
    return key


def _find_stated_entry(stated: str, paths: list[str]) -> str:
    wanted = normalise_path(stated)
    found = [path for path in paths if path.casefold() == wanted.casefold()]
    if not found:
        raise UnknownEntryError(
            f"{MANIFEST_NAME} names the entry file {quote_name(stated)}, but the bot's files are "
            f"{quote_names(paths)}. Give its path relative to {MANIFEST_NAME}."
        )
    return wanted if wanted in found else found[0]


def _detect_entry(files: list[CodeFile], paths: list[str], languages: list[Language]) -> CodeFile:
    if not files:
        extensions = dict.fromkeys(
            extension for language in languages for extension in language.extensions
        )
        raise PackageError(
            f"There is no source file among {quote_names(paths)}. "
            f"Spar looks for names that end in {', '.join(extensions)}."
        )
    own = [file for file in files if not file.is_auxiliary] or files
    programs = _find_programs(own) or own
    # A file that another program imports is a module, unless it has a `__main__` guard.
    candidates = [
        file for file in programs if not file.is_used_by(programs) or file.matches(_GUARDED_MAIN)
    ] or programs
    top = min(file.depth for file in programs)
    usual = [file for file in programs if file.stem.lower() in _USUAL_NAMES]
    if usual:
        best = [file for file in usual if file.depth == top]
        best = [file for file in best if file in candidates] or best
    else:
        best = [
            file for file in candidates if file.depth == min(other.depth for other in candidates)
        ]
    if len(best) == 1:
        return best[0]
    names = [file.path for file in best or programs]
    raise AmbiguousEntryError(names)


def _find_programs(files: list[CodeFile]) -> list[CodeFile]:
    """Return the files with a main function or loop, and the scripts that import such a file."""
    languages = {
        extension: language
        for language in reversed(_get_base_languages().values())
        for extension in language.extensions
    }
    mains = [
        file
        for file in files
        if file.suffix in languages and file.matches(languages[file.suffix].main)
    ]
    scripts = [
        file for file in files if file.suffix in languages and not languages[file.suffix].compiled
    ]
    stems = {main.stem for main in mains}
    return mains + [file for file in scripts if file not in mains and stems & file.imports]


def _check_program_allowed(program: str, language: Language, paths: list[str]) -> None:
    """Refuse a program outside the language, since workers are chosen by language alone."""
    if program in ("sh", "bash", *language.programs):
        return
    if "/" in program and not program.startswith("/") and ".." not in program.split("/"):
        return
    hint = f"Use {', '.join(language.programs)}, sh, bash, or one of the bot's own files."
    if program in paths:
        hint = f"Write {quote_name('./' + program)} to run the bot's own file."
    raise PackageError(
        f"{MANIFEST_NAME} calls {quote_name(program)}, which may not be installed on a worker for "
        f"{language.name}. {hint}"
    )
