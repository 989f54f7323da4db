"""Chooses the file that starts a bot, or asks if two programs could be the bot."""

import re
from functools import cache
from pathlib import Path, PurePosixPath

import bots
from matches.packages.errors import (
    AmbiguousEntryError,
    PackageError,
    UnknownEntryError,
    quote_name,
    quote_names,
)
from matches.packages.languages import Language
from matches.packages.layouts.code_files import (
    C_SUFFIXES,
    NODE_SUFFIXES,
    USUAL_NAMES,
    CodeFile,
    is_aside,
)
from matches.packages.layouts.declarations import find_declaration
from matches.packages.layouts.programs import PLAYS, Candidate, list_programs
from matches.packages.layouts.project import MAX_FILES_READ, Project
from matches.packages.layouts.unsupported import refuse_unsupported
from matches.packages.uploads.members import normalise_path

# A name such as greedy.py is often the bot's own, so it counts only in a folder of several.
_OPPONENT_NAME = re.compile(
    r"rand(?:om|\b|_|bot)|opponent|enemy|rival|sparring|baseline|dummy|(?:\b|_)old(?![a-z])|backup"
    r"|_windows|_darwin|(?:bots|agents|players)/(?:greedy|simple|basic|naive|dumb|starter|example)",
    re.IGNORECASE,
)


def find_stated_entry(stated: str, project: Project, source: str) -> CodeFile:
    """Return the file that the author named. The path may have more or fewer outer folders."""
    wanted = normalise_path(stated)
    names = {path: f"/{stored}".casefold() for path, stored in project.paths.items()}
    folded = f"/{wanted}".casefold()
    exact = [path for path, stored in project.paths.items() if wanted in (path, stored)]
    longer = sorted((path for path in names if folded.endswith(names[path])), key=len)[-1:]
    found = exact or longer or [path for path in names if names[path].endswith(folded)]
    if not found:
        raise UnknownEntryError(
            f"{source} names the entry file {quote_name(stated)}, but the bot's files are "
            f"{quote_names(list(project.paths))}. Give its path from the bot's top folder."
        )
    if len(found) > 1:
        raise AmbiguousEntryError([project.paths[path] for path in found])
    return project.get(found[0])


def detect_entry(project: Project, languages: list[Language]) -> tuple[CodeFile, list[CodeFile]]:
    """Return the entry file, and the other programs that play Spades."""
    programs = list_programs(project, languages)
    if not any(program.evidence or program.has_main for program in programs):
        # With some source code, a stray script or archive is not what the author meant to run.
        extras = (".sh", ".jar", ".zip", ".class", ".exe") if project.find_code(*languages) else ()
        refuse_unsupported(path for path in project.paths if not path.endswith(extras))
    if not programs:
        files = project.find_code(*languages)[:MAX_FILES_READ]
        programs = [Candidate(file, 0, False) for file in files]
    if not programs:
        extensions = dict.fromkeys(suffix for each in languages for suffix in each.extensions)
        raise PackageError(
            f"There is no source file among {quote_names(list(project.paths))}. Spar looks for "
            f"names that end in {', '.join(extensions)}, a runnable jar or a Linux executable."
        )
    best = max(map(_get_strength, programs))
    players = [program for program in programs if _get_strength(program) == best]
    chosen = _choose(players, programs, project)
    if chosen is None:
        listed = [program for program in programs if program in players or program.evidence]
        listed.sort(key=lambda program: (-program.evidence, _is_sidelined(program.file)))
        paths = [project.paths[program.file.path] for program in listed]
        raise AmbiguousEntryError(paths, project.describe_unreadable_settings())
    others = [p.file for p in programs if p.evidence == PLAYS and p is not chosen]
    return chosen.file, [file for file in others if file not in chosen.uses]


def _get_strength(program: Candidate) -> tuple[int, bool]:
    """Rank by evidence of playing. Where there is none at all, a main function will do."""
    return program.evidence, program.has_main and not program.evidence


def _choose(
    players: list[Candidate], programs: list[Candidate], project: Project
) -> Candidate | None:
    """Apply the order of evidence: a manifest, a usual name, and being the only program."""
    manifests = {p: find_declaration(p.file, project) for p in programs}
    declared = [p for p in programs if manifests[p] and not _is_sidelined(p.file)]
    rivals = [program.file for program in players if not _is_sidelined(program.file)]
    # A manifest in a folder may be an opponent's, so it settles nothing about the bots outside it.
    named = [
        p
        for p in players
        if p in declared and all(_is_within(rival, manifests[p]) for rival in rivals)
    ]
    # Nor does it know of other languages, so it is no better evidence than a bot.py beside it.
    if named and any(
        rival.has_usual_name and not rival.depth and _is_other_language(rival, named[0].file)
        for rival in rivals
    ):
        return None
    players = _drop_typescript_twins(named or players)
    if len(players) == 1 and named:
        return players[0]
    rest = [] if named else [program for program in programs if program not in players]
    if not any(player.file.has_usual_name and not player.file.depth for player in players):
        # Even a bot.py that only starts another program is meant to be the bot.
        players += [p for p in rest if p.has_main and p.file.path == f"bot{p.file.suffix}"]
    if any(player.file.has_usual_name for player in players):
        return _choose_by_name(players)
    first = min(players, key=lambda program: (is_aside(program.file.path), program.file.depth))
    # These may get their requests in a way that Spar does not recognise.
    doubtful = [p for p in rest if p.evidence and not _is_sidelined(p.file)]
    if _is_sidelined(first.file):
        return first if len(players) == 1 and not doubtful else None
    if any(p in declared or (p.file.has_usual_name and not p.file.depth) for p in doubtful):
        return None
    is_alone = all(other is first or _gives_way(other, first) for other in players)
    return first if is_alone else None


def _choose_by_name(players: list[Candidate]) -> Candidate | None:
    """Return the program with a usual name, unless another has as good a place."""

    def get_place(program: Candidate) -> tuple[bool, int, bool, int]:
        file = program.file
        # src/ and a package's own folder are as good as the top folder.
        level = max(file.depth - file.path.startswith("src/") - (file.stem == "__main__"), 0)
        return _is_sidelined(file), level, not file.has_usual_name, file.depth

    first, *others = sorted(players, key=get_place)
    if not others:
        return first
    is_clear = first.file.has_usual_name and get_place(first) != get_place(others[0])
    # Someone who has written a second program has probably kept the starter to play against.
    is_starter = first.file.text.replace("\r\n", "\n") in _read_own_bots()
    is_in_doubt = is_starter and not _is_sidelined(others[0].file)
    return first if is_clear and not is_in_doubt and not _is_sidelined(first.file) else None


@cache
def _read_own_bots() -> set[str]:
    """Return the text of the entry files of the starters and the house bots."""
    files = Path(bots.__file__).parent.rglob("*")
    entries = (file for file in files if file.stem.lower() in USUAL_NAMES and file.is_file())
    return {file.read_text("utf-8", "replace") for file in entries}


def _gives_way(other: Candidate, first: Candidate) -> bool:
    """Whether `other` is plainly an opponent, a copy, or the program that `first` starts."""
    is_started = other.file in first.uses and "legal" not in first.file.code
    is_minor = _is_sidelined(other.file) or other.file.name == first.file.name or is_started
    return is_aside(other.file.path) or (is_minor and other.file.depth > first.file.depth)


def _drop_typescript_twins(programs: list[Candidate]) -> list[Candidate]:
    """Of a TypeScript file and the JavaScript made from it, keep the one that needs no build."""
    compiled = {p.file.stem for p in programs if p.file.suffix in (".js", ".mjs", ".cjs")}
    typescript = {suffix for suffix in NODE_SUFFIXES if suffix.endswith("ts")}
    return [p for p in programs if not (p.file.suffix in typescript and p.file.stem in compiled)]


def _is_within(file: CodeFile, manifest: str) -> bool:
    return PurePosixPath(file.path).is_relative_to(PurePosixPath(manifest).parent)


def _is_other_language(file: CodeFile, other: CodeFile) -> bool:
    suffixes = {file.suffix, other.suffix}
    return len(suffixes) > 1 and not any(suffixes <= each for each in (NODE_SUFFIXES, C_SUFFIXES))


def _is_sidelined(file: CodeFile) -> bool:
    """Whether the path suggests an opponent, a tool or an old version."""
    return is_aside(file.path) or _OPPONENT_NAME.search(file.path) is not None
