"""Works out a bot's language, its entry file and its commands, from bot.toml or from its files."""

import re
from pathlib import Path
from typing import NamedTuple

from matches.packages.errors import PackageError, listed, quoted
from matches.packages.languages import LANGUAGES, Language
from matches.packages.uploads.code_files import CodeFile, code_files
from matches.packages.uploads.directories import file_paths
from matches.packages.uploads.manifest import MANIFEST, Manifest, read_manifest
from matches.packages.uploads.members import inner_path

# The site does this within a request, so it reads no more source files than these.
MOST_READ = 200
_USUAL_NAMES = {"bot", "main", "index", "__main__"}
_NEEDS_ENTRY = re.compile(r"\{(entry|sources|siblings|class)\}")
_GUARDED_MAIN = r"__main__|require\.main"


class Recipe(NamedTuple):
    language: str
    # None where bot.toml's own commands need none.
    entry: CodeFile | None
    build: tuple[str, ...]
    run: tuple[str, ...]


def detect_recipe(folder: Path) -> Recipe:
    paths = file_paths(folder)
    manifest = read_manifest(folder)
    key = manifest.language or _language_of_commands(manifest, folder, paths)
    considered = [LANGUAGES[key]] if key else list(LANGUAGES.values())
    files = code_files(folder, paths, *considered)[:MOST_READ]
    entry = None
    if manifest.entry:
        entry = CodeFile(folder, _stated_entry(manifest.entry, paths))
    elif not key or _NEEDS_ENTRY.search(repr(_commands(manifest, LANGUAGES[key]))):
        entry = _entry_among(files, paths, considered)
    if entry and not key:
        key = _language_of(entry)
    key = _refined(key, files)
    for command in manifest.commands:
        _refuse_foreign(command[0], LANGUAGES[key], paths)
    return Recipe(key, entry, *_commands(manifest, LANGUAGES[key]))


def _commands(manifest: Manifest, language: Language) -> tuple[tuple[str, ...], tuple[str, ...]]:
    build = language.build if manifest.build is None else manifest.build
    return build, manifest.run or language.run


def _plain_languages() -> dict[str, Language]:
    return {key: language for key, language in LANGUAGES.items() if not language.extends}


def _language_of_commands(manifest: Manifest, folder: Path, paths: list[str]) -> str:
    """The one language that bot.toml's commands and the bot's files point to, or ""."""
    if not manifest.commands:
        return ""
    called = {command[0] for command in manifest.commands}
    suffixes = {file.suffix for file in code_files(folder, paths, *LANGUAGES.values())}
    languages = _plain_languages()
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
        f"{MANIFEST} has commands of its own, but it is not clear which language they need. "
        f'Add a line such as language = "c", with one of {", ".join(LANGUAGES)}. '
        "An arena's operator can add others."
    )


def _language_of(entry: CodeFile) -> str:
    for key, language in _plain_languages().items():
        if entry.suffix in language.extensions:
            return key
    raise PackageError(
        f"The language of {quoted(entry.path)} does not show in its name. "
        f'Add a line such as language = "python" to {MANIFEST}.'
    )


def _refined(key: str, files: list[CodeFile]) -> str:
    """A bot that imports NumPy needs a worker that has it, whether it says so or not."""
    for finer, language in LANGUAGES.items():
        if language.extends == key and any(
            file.suffix in language.extensions and not file.aside and file.matches(language.when)
            for file in files
        ):
            return finer
    return key


def _stated_entry(stated: str, paths: list[str]) -> str:
    wanted = inner_path(stated)
    found = [path for path in paths if path.casefold() == wanted.casefold()]
    if not found:
        raise PackageError(
            f"{MANIFEST} names the entry file {quoted(stated)}, but the bot's files are "
            f"{listed(paths)}. Give its path from the folder that holds {MANIFEST}."
        )
    return wanted if wanted in found else found[0]


def _entry_among(files: list[CodeFile], paths: list[str], considered: list[Language]) -> CodeFile:
    if not files:
        endings = dict.fromkeys(ending for it in considered for ending in it.extensions)
        raise PackageError(
            f"There is no source file among {listed(paths)}. "
            f"Spar looks for names that end in {', '.join(endings)}."
        )
    own = [file for file in files if not file.aside] or files
    programs = _programs(own) or own
    # What another program imports is a part of it, unless it is made to be started too.
    starts = [
        file for file in programs if not file.is_used_by(programs) or file.matches(_GUARDED_MAIN)
    ] or programs
    top = min(file.depth for file in programs)
    usual = [file for file in programs if file.stem.lower() in _USUAL_NAMES]
    if usual:
        best = [file for file in usual if file.depth == top]
        best = [file for file in best if file in starts] or best
    else:
        best = [file for file in starts if file.depth == min(it.depth for it in starts)]
    if len(best) == 1:
        return best[0]
    names = [file.path for file in best or programs]
    raise PackageError(
        f"The bot could start at any of {listed(names)}. Remove the others, or add a file "
        f"{MANIFEST} with a line such as: entry = {quoted(names[0])}"
    )


def _programs(files: list[CodeFile]) -> list[CodeFile]:
    """Those with a main function or loop, and scripts that import theirs."""
    languages = {
        extension: language
        for language in reversed(_plain_languages().values())
        for extension in language.extensions
    }
    mains = [it for it in files if it.suffix in languages and it.matches(languages[it.suffix].main)]
    scripts = [it for it in files if it.suffix in languages and not languages[it.suffix].compiled]
    stems = {main.stem for main in mains}
    return mains + [it for it in scripts if it not in mains and stems & it.imports]


def _refuse_foreign(program: str, language: Language, paths: list[str]) -> None:
    """A job goes to a worker by its language, so its commands may need no more than that."""
    if program in ("sh", "bash", *language.programs):
        return
    if "/" in program and not program.startswith("/") and ".." not in program.split("/"):
        return
    mend = f"It may call {', '.join(language.programs)}, sh, bash, or a file of the bot's own."
    if program in paths:
        mend = f"Write {quoted('./' + program)} for the bot's own file."
    raise PackageError(
        f"{MANIFEST} calls {quoted(program)}, which a worker for {language.name} need not have. "
        + mend
    )
