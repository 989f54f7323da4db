"""Starts a Python bot as its author does: as a script, with -m, or by pyproject.toml's function."""

import posixpath
import re
from collections.abc import Callable
from dataclasses import replace

from matches.packages.builds.plans.plan import Plan, as_argument, replace_word
from matches.packages.languages import LANGUAGES
from matches.packages.layouts.code_files import CodeFile
from matches.packages.layouts.declarations import find_python_script
from matches.packages.layouts.project import Project
from matches.packages.layouts.recipe import Recipe


def make_plans(recipe: Recipe, entry: CodeFile, plain: Plan, _: Callable[[], str]) -> list[Plan]:
    project, parts = recipe.project, entry.path.removesuffix(".py").split("/")
    script = find_python_script(entry, project)
    if script and not entry.matches("__main__"):
        module, function = script
        start = len(parts) - (entry.stem == "__init__") - len(module.split("."))
        # The function may be an attribute, as in "pike.cli:app.run".
        name = function.partition(".")[0]
        words = ["-c", f"import sys; from {module} import {name}; sys.exit({function}())"]
        roots = ["/".join(parts[:start])]
    elif (package := _find_package_start(entry, project)) is not None:
        words = ["-m", ".".join(parts[package:]).removesuffix(".__main__")]
        roots = ["/".join(parts[:package])]
    else:
        words = [as_argument(entry.path)]
        missing = [name for name in entry.imports if not _has_module(project, entry.folder, name)]
        roots = [
            root
            for root in ("", "src")
            if not entry.matches(r"sys\.path")
            and any("." not in name and _has_module(project, root, name) for name in missing)
        ]
    # With -m or -c, Python itself looks in the top folder.
    added = [posixpath.join("/bot", root).rstrip("/") for root in roots if root or len(words) == 1]
    path = [*filter(None, [LANGUAGES[recipe.language].environment.get("PYTHONPATH")]), *added]
    run = replace_word(plain.run, as_argument(entry.path), *words)
    return [replace(plain, run=run, environment={"PYTHONPATH": ":".join(path)} if added else {})]


def is_inside_package(entry: CodeFile, project: Project, name: str) -> bool:
    """Whether the project's top folder is itself a package with this name."""
    if entry.suffix != ".py":
        return False
    if _count_relative_levels(entry) > entry.depth:
        return True
    if name == "spades" or _has_module(project, "", name) or entry.matches(r"sys\.path"):
        return False
    inner = [each.split(".")[1] for each in entry.imports if each.startswith(f"{name}.")]
    is_package = "__init__.py" in project.paths and name in entry.imports
    return is_package or any(_has_module(project, "", module) for module in inner)


def _find_package_start(entry: CodeFile, project: Project) -> int | None:
    """Return how many folders lie above the entry file's package, or None for a script."""
    folders = entry.path.split("/")[:-1]
    levels = _count_relative_levels(entry)
    imports_sibling = any(_has_module(project, entry.folder, name) for name in entry.imports)
    if not levels and (imports_sibling or entry.matches(r"sys\.path")):
        return None
    for index, folder in enumerate(folders):
        if folder in entry.imports and index <= len(folders) - levels:
            return index
    start = len(folders) - levels
    while (
        start > 0
        and folders[:start] != ["src"]
        and project.has("/".join([*folders[:start], "__init__.py"]))
    ):
        start -= 1
    return start if levels and start >= 0 else None


def _count_relative_levels(entry: CodeFile) -> int:
    return max(map(len, re.findall(r"^from (\.+)", entry.code, re.MULTILINE)), default=0)


def _has_module(project: Project, folder: str, name: str) -> bool:
    path = posixpath.join(folder, name)
    return f"{path}.py" in project.paths or path in project.folders
