"""Detects a bot's language, its entry file and its commands, from bot.toml or from its files."""

import json
import re
from pathlib import Path
from typing import NamedTuple

from matches.packages.dependencies.requirements import declares_numpy
from matches.packages.errors import PackageError, UnknownEntryError, quote_name
from matches.packages.languages import LANGUAGES, Language
from matches.packages.layouts import release_0_1
from matches.packages.layouts.code_files import CodeFile
from matches.packages.layouts.declarations import MAKEFILES
from matches.packages.layouts.entry import detect_entry, find_stated_entry
from matches.packages.layouts.entry_names import repair_entry_name
from matches.packages.layouts.manifest import MANIFEST_NAME
from matches.packages.layouts.programs import find_prebuilt_language
from matches.packages.layouts.project import MAX_FILES_READ, RECORD_NAME, Project
from matches.packages.layouts.unsupported import refuse_unsupported

_NEEDS_ENTRY = re.compile(r"\{(entry|sources|siblings|class)\}")


class Recipe(NamedTuple):
    """How to build and start a bot. The commands still contain placeholders such as {entry}."""

    language: str
    # None if the commands in bot.toml do not need an entry file.
    entry: CodeFile | None
    build: tuple[str, ...]
    run: tuple[str, ...]
    project: Project
    # The other programs that could play, if Spar chose the entry file.
    others: tuple[CodeFile, ...] = ()
    # Whether release 0.1 finds the same entry file, so that the source needs no record of it.
    is_implied: bool = True

    @property
    def has_own_build(self) -> bool:
        """Whether the bot chooses its compiler's options, which may include -march=native."""
        names = (*MAKEFILES, "CMakeLists.txt", ".cargo/config.toml", ".cargo/config")
        has_build_file = bool(self.entry and self.project.find_above(self.entry.path, *names))
        return has_build_file or self.build != LANGUAGES[self.language].build


def detect_recipe(folder: Path) -> Recipe:
    """Return the recipe of a stored source, whose entry file was settled when it was uploaded."""
    record = folder / RECORD_NAME
    if record.is_file():
        return choose_recipe(folder, json.loads(record.read_bytes())["entry"])
    return choose_recipe(folder, is_stored=True)


def record_entry(folder: Path, path: str) -> None:
    (folder / RECORD_NAME).write_bytes(json.dumps({"entry": path}).encode())
    (folder / RECORD_NAME).chmod(0o755)


def choose_recipe(folder: Path, chosen: str = "", is_stored: bool = False) -> Recipe:
    """Return the recipe of a new upload. `chosen` is the entry file, if the author named one."""
    project = Project(folder)
    manifest = project.manifest
    key = manifest.language or _detect_language_from_commands(project)
    languages = [LANGUAGES[key]] if key else list(LANGUAGES.values())
    needs_entry = not key or _NEEDS_ENTRY.search(repr(_get_commands(project, key, None)))
    implied, others = None, list[CodeFile]()
    if manifest.entry:
        implied = find_stated_entry(manifest.entry, project, MANIFEST_NAME)
    elif needs_entry:
        implied = release_0_1.find_entry(project, languages)
    if chosen and not needs_entry:
        raise UnknownEntryError(
            f"The commands in {MANIFEST_NAME} say how the bot starts, so no entry file can be "
            "chosen. Change those commands instead."
        )
    entry = implied
    if chosen:
        entry = find_stated_entry(chosen, project, "Your choice")
    elif needs_entry and not manifest.entry and not (is_stored and implied):
        entry, others = detect_entry(project, languages)
    is_implied = entry is implied
    if entry and not key:
        key = _detect_language_from_entry(entry, project)
    if entry and not manifest.commands:
        entry = repair_entry_name(entry, project)
    key = _refine_language(key, project)
    if key == "python-numpy" and declares_numpy(folder, entry.path if entry else None):
        # The bot's own requirements bring NumPy, so a worker need not have it.
        key = "python"
    for command in manifest.commands:
        _check_program_allowed(command[0], LANGUAGES[key], project)
    return Recipe(
        key, entry, *_get_commands(project, key, entry), project, tuple(others), is_implied
    )


def _get_commands(
    project: Project, key: str, entry: CodeFile | None
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    language, manifest = LANGUAGES[key], project.manifest
    build, run = language.build, language.run
    if entry and entry.suffix == ".jar":
        options = run[: run.index("-cp")] if "-cp" in run else run[:1]
        build, run = (), (*options, "-jar", "{entry}")
    elif manifest.run and not project.find_code(language):
        build = ()
    return build if manifest.build is None else manifest.build, manifest.run or run


def _get_base_languages() -> dict[str, Language]:
    return {key: language for key, language in LANGUAGES.items() if not language.extends}


def _detect_language_from_commands(project: Project) -> str:
    """Return the language that bot.toml's commands or the bot's files point to, or ""."""
    manifest = project.manifest
    if not manifest.commands:
        return ""
    called = {command[0] for command in manifest.commands}
    suffixes = {file.suffix for file in project.find_code(*LANGUAGES.values())}
    languages = _get_base_languages()
    by_program = [key for key in languages if languages[key].programs[0] in called]
    by_files = [key for key in languages if suffixes.intersection(languages[key].extensions)]
    if by_files == ["c", "cpp"]:
        return "cpp"
    if "esbuild" in called:
        return "typescript"
    by_files = [key for key in by_files if key != "typescript"] or by_files
    by_tools = [
        key
        for key in languages
        if called.intersection(languages[key].programs + languages[key].tools)
    ]
    for keys in (by_program, by_files, by_tools):
        if len(keys) == 1:
            return keys[0]
    if manifest.entry:
        return ""
    if not by_files and any(find_prebuilt_language(project, p) == "binary" for p in project.paths):
        return "binary"
    raise PackageError(
        f"{MANIFEST_NAME} has commands, but Spar cannot tell which language they need. "
        f'Add a line such as language = "c", with one of {", ".join(LANGUAGES)}. '
        "An arena's operator can add others."
    )


def _detect_language_from_entry(entry: CodeFile, project: Project) -> str:
    for key, language in _get_base_languages().items():
        if entry.suffix in language.extensions:
            return key
    if key := find_prebuilt_language(project, entry.path):
        return key
    refuse_unsupported([entry.path])
    raise PackageError(
        f"Spar cannot tell the language of {quote_name(entry.path)} from its name. "
        f'Add a line such as language = "python" to {MANIFEST_NAME}.'
    )


def _refine_language(key: str, project: Project) -> str:
    """Switch to a variant whose `when` matches, such as python-numpy if NumPy is imported."""
    for variant, language in LANGUAGES.items():
        if language.extends == key and any(
            not file.is_auxiliary and file.matches(language.when)
            for file in project.find_code(language)[:MAX_FILES_READ]
        ):
            return variant
    return key


def _check_program_allowed(program: str, language: Language, project: Project) -> None:
    """Refuse a program outside the language, since workers are chosen by language alone."""
    allowed = (*language.programs, *language.tools, "sh", "bash")
    if program in allowed:
        return
    if "/" in program and not program.startswith("/") and ".." not in program.split("/"):
        return
    hint = f"Use {', '.join(allowed)}, or one of the bot's own files."
    if program in project.paths:
        hint = f"Write {quote_name('./' + program)} to run the bot's own file."
    raise PackageError(
        f"{MANIFEST_NAME} calls {quote_name(program)}, which may not be installed on a worker for "
        f"{language.name}. {hint}"
    )
