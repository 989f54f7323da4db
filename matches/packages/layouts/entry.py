"""Chooses the file that starts a bot, or asks if two programs could be the bot."""

import re

from matches.packages.errors import (
    AmbiguousEntryError,
    PackageError,
    UnknownEntryError,
    quote_name,
    quote_names,
)
from matches.packages.languages import Language
from matches.packages.layouts.code_files import NODE_SUFFIXES, CodeFile, is_aside
from matches.packages.layouts.declarations import is_declared
from matches.packages.layouts.programs import PLAYS, Candidate, list_programs
from matches.packages.layouts.project import MAX_FILES_READ, Project
from matches.packages.layouts.unsupported import refuse_unsupported
from matches.packages.uploads.members import normalise_path

_USUAL_NAMES = {"bot", "mybot", "my_bot", "main", "index", "__main__"}
_OPPONENT_NAME = re.compile(
    r"rand(?:om|\b|_|bot)|opponent|enemy|rival|sparring|baseline|dummy|dumb|naive|simple|basic|greedy"
    r"|starter|example|sample|template|(?:\b|_)old|backup|copy|_windows|_darwin",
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
    best = max(
        (program.evidence, program.has_main and not program.evidence) for program in programs
    )
    players = [p for p in programs if (p.evidence, p.has_main and not p.evidence) == best]
    declared = [p for p in programs if is_declared(p.file, project) and not _is_sidelined(p.file)]
    # These may get their requests in a way that Spar does not recognise.
    doubtful = [p for p in programs if p not in players and p.evidence]
    chosen = _choose(players, declared, doubtful, programs)
    if chosen is None:
        ranked = sorted(players + doubtful, key=lambda p: (_is_sidelined(p.file), -p.evidence))
        raise AmbiguousEntryError([project.paths[program.file.path] for program in ranked])
    others = [p.file for p in programs if p.evidence == PLAYS and p is not chosen]
    return chosen.file, [file for file in others if file not in chosen.uses]


def _choose(
    players: list[Candidate],
    declared: list[Candidate],
    doubtful: list[Candidate],
    programs: list[Candidate],
) -> Candidate | None:
    """Apply the order of evidence: a manifest, a usual name, and being the only program."""
    named = [program for program in players if program in declared]
    players = _drop_typescript_twins(named or players)
    if len(players) == 1 and named:
        return players[0]
    if not named:
        # Even a bot.py that only starts another program is meant to be the bot.
        players += [
            program
            for program in programs
            if program.file.path == f"bot{program.file.suffix}"
            and program.has_main
            and program not in players
            and not any(
                _has_usual_name(player.file) and not player.file.depth for player in players
            )
        ]
    if usual := [program for program in players if _has_usual_name(program.file)]:
        first = min(usual, key=lambda program: _get_level(program.file))
        level = _get_level(first.file)
        is_rivalled = any(
            _get_level(other.file) == level
            if other in usual
            else _get_level(other.file)[0] < level[0] and not _is_sidelined(other.file)
            for other in players
            if other is not first
        )
        return None if is_rivalled or (len(players) > 1 and level[0] > _ASIDE_LEVEL) else first
    first = min(players, key=lambda program: (is_aside(program.file.path), program.file.depth))
    if _is_sidelined(first.file):
        return first if len(players) == 1 and not doubtful else None
    if any(
        p in declared or (_has_usual_name(p.file) and not is_aside(p.file.path)) for p in doubtful
    ):
        return None
    return (
        first if all(_gives_way(other, first) for other in players if other is not first) else None
    )


_ASIDE_LEVEL = 100


def _get_level(file: CodeFile) -> tuple[int, int]:
    """Say how near to the top a program is. src/ and a package's own folder hardly count."""
    level = file.depth - file.path.startswith("src/") - (file.stem == "__main__")
    return max(level, 0) + 2 * _ASIDE_LEVEL * _is_sidelined(file), file.depth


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


def _has_usual_name(file: CodeFile) -> bool:
    return file.stem.lower() in _USUAL_NAMES


def _is_sidelined(file: CodeFile) -> bool:
    """Whether the path suggests an opponent, a tool or an old version."""
    # Java's folders are a package's name, which often is com.example.
    if file.suffix == ".java" and "src/main/" in file.path:
        return _OPPONENT_NAME.search(file.name) is not None
    return is_aside(file.path) or _OPPONENT_NAME.search(file.path) is not None
