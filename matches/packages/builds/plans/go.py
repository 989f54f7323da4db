"""Builds the entry file's package, so that `go build` applies build tags and go.mod."""

import posixpath
import re
from collections.abc import Callable
from dataclasses import replace

from matches.packages.builds.plans.plan import Plan, replace_word
from matches.packages.languages import LANGUAGES
from matches.packages.layouts.code_files import CodeFile
from matches.packages.layouts.recipe import Recipe


def make_plans(
    recipe: Recipe, entry: CodeFile, plain: Plan, get_version: Callable[[], str]
) -> list[Plan]:
    project, language = recipe.project, LANGUAGES[recipe.language]
    module = project.find_above(entry.path, "go.mod")
    folder = posixpath.dirname(module)
    files: dict[str, bytes | None] = {
        file.path: None
        for file in project.find_code(language)
        if file.folder == entry.folder and file is not entry and file.matches(language.main)
    }
    notes = []
    text = project.get(module).text if module else ""
    wanted = re.search(r"^go (\d{1,4}\.\d{1,4}(?:\.\d{1,4})?)", text, re.MULTILINE)
    installed = re.search(r"(\d+\.\d+)[\d.]*", get_version()) if wanted else None
    if wanted and installed and _parse_version(wanted[1]) > _parse_version(installed[0]):
        # `go mod init` writes the author's own version, whether or not the code needs it.
        version = installed[0] if _parse_version(installed[0]) >= [1, 21] else installed[1]
        files[module] = re.sub(
            r"^toolchain .*", "", text.replace(wanted[0], f"go {version}"), flags=re.MULTILINE
        ).encode()
        notes.append(f"go.mod asks for Go {wanted[1]}, but the bot is built with {installed[0]}.")
    package = f".{entry.folder.removeprefix(folder) if folder else '/' + entry.folder}".rstrip("/")
    build = replace_word(
        replace_word(recipe.build, "{siblings}", package), "bot.out", "/out/bot.out"
    )
    if package not in build:
        return [plain]
    if folder:
        build = ("sh", "-c", 'cd "./$0" && exec "$@"', folder, *build)
    environment = {} if module else {"GO111MODULE": "off"}
    by_package = Plan(build, plain.run, environment, files, notes=tuple(notes))
    return [by_package, replace(plain, files=files, notes=tuple(notes))]


def _parse_version(version: str) -> list[int]:
    return [int(number) for number in version.split(".") if number]
