"""One way to build and start a bot, and the placeholders in its commands."""

import posixpath
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from matches.packages.languages import LANGUAGES
from matches.packages.layouts.code_files import CodeFile, is_aside
from matches.packages.layouts.entry_names import find_java_names
from matches.packages.layouts.recipe import Recipe

Command = tuple[str, ...]

_CONDITIONAL_BLOCK = re.compile(
    r"^#\s?if(?:def| 0| defined)(?:(?!^#\s?(?:if|else)).)*?^#\s?endif", re.M | re.S
)


@dataclass(frozen=True)
class Plan:
    # Empty if there is nothing to build.
    build: Command
    run: Command
    # Further variables for the build, or for the bot if there is no build.
    environment: Mapping[str, str] = field(default_factory=dict)
    # Files to write to the build's copy. None removes one.
    files: Mapping[str, bytes | None] = field(default_factory=dict)
    # The project's own build tool, if this plan uses one. A machine may lack it.
    tool: str = ""
    # Finds the executable in the build's output, if its name is not known beforehand.
    find_executable: Callable[[Path], str] | None = None
    notes: tuple[str, ...] = field(default=(), compare=False)


def make_plain_plan(recipe: Recipe, sources: list[str] | None = None, java_class: str = "") -> Plan:
    """Return the plan that follows the commands of bot.toml or the language table."""
    entry = recipe.entry
    if entry is None:
        return Plan(recipe.build, recipe.run)

    def expand(word: str) -> list[str]:
        if word in ("{sources}", "{siblings}"):
            paths = sources or list_sources(recipe, entry)
            siblings = [path for path in paths if posixpath.dirname(path) == entry.folder]
            return [as_argument(path) for path in (paths if word == "{sources}" else siblings)]
        if word == "{class}":
            return [java_class or find_java_names(entry).main]
        return [word.replace("{entry}", as_argument(entry.path))]

    build, run = (
        [new for word in each for new in expand(word)] for each in (recipe.build, recipe.run)
    )
    return Plan(tuple(build), tuple(run))


def list_sources(recipe: Recipe, entry: CodeFile) -> list[str]:
    """List the files to compile. Other programs are left out, except in Java, which allows them."""
    language = LANGUAGES[recipe.language]
    files = [file for file in recipe.project.find_code(language) if not file.is_test]
    included = {posixpath.basename(path) for file in files for path in file.includes}

    def is_program(file: CodeFile) -> bool:
        if file.suffix == ".java" or not file.matches(language.main):
            return False
        # A library may have a main function for its own tests, within #ifdef.
        return (
            re.search(language.main, _CONDITIONAL_BLOCK.sub("", file.bare_code), re.M) is not None
        )

    # An opponent's or an old version's folder has files that would clash with the bot's.
    foreign = {
        f"{file.folder}/"
        for file in files
        if is_aside(file.path)
        and not f"{entry.folder}/".startswith(f"{file.folder}/")
        and re.search(r"lib|util|party|extern|dep|vendor|tool|^src/main/", file.folder) is None
        and file.matches(language.main)
    }
    return [entry.path] + [
        file.path
        for file in files
        if file is not entry
        and file.name not in included | {"module-info.java"}
        and not file.path.startswith(tuple(foreign))
        and not is_program(file)
    ]


def as_argument(path: str) -> str:
    """Prefix a path with ./ if a tool could mistake it for an option."""
    return f"./{path}" if path.startswith(("-", "@", "+")) else path


def replace_word(command: Command, old: str, *new: str) -> Command:
    return tuple(each for word in command for each in (new if word == old else [word]))
