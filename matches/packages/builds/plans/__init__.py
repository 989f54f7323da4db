"""Turns a recipe into the ways to build it, best first. There is a module for each ecosystem.

A project's own build tool goes first. The language's plain command follows, since a Makefile may
need what only its author's machine has. The last is what release 0.1 did, so that its bots pass.
"""

import re
from collections.abc import Callable
from dataclasses import replace

from matches.packages.builds.plans import c, go, java, node, python, rust
from matches.packages.builds.plans.plan import Plan, make_plain_plan
from matches.packages.languages import LANGUAGES
from matches.packages.layouts import release_0_1
from matches.packages.layouts.code_files import CodeFile
from matches.packages.layouts.project import MAX_FILES_READ
from matches.packages.layouts.recipe import Recipe

# Each takes the plain plan, and a function that returns the toolchain's version.
_PLANNERS: dict[str, Callable[[Recipe, CodeFile, Plan, Callable[[], str]], list[Plan]]] = {
    "python": python.make_plans,
    "javascript": node.make_javascript_plans,
    "typescript": node.make_typescript_plans,
    "c": c.make_plans,
    "cpp": c.make_plans,
    "java": java.make_plans,
    "go": go.make_plans,
    "rust": rust.make_plans,
}
_NEEDS_GO_OR_CARGO = re.compile(
    r"(?:^|/)(?:lib\.rs|build\.rs|vendor/)|_(?:windows|darwin)\.go$|/go\.mod$"
)


def make_plans(recipe: Recipe, get_version: Callable[[], str] = str) -> list[Plan]:
    plans = [plain := make_plain_plan(recipe)]
    manifest = recipe.project.manifest
    planner = _PLANNERS.get(LANGUAGES[recipe.language].extends or recipe.language)
    if planner and recipe.entry and manifest.build is None:
        proposed = planner(recipe, recipe.entry, plain, get_version)
        if not manifest.run:
            plans = proposed
        elif plain.build:
            plans += [replace(plan, run=plain.run, find_executable=None) for plan in proposed]
    if plain.build:
        plans.append(_make_plan_of_release_0_1(recipe, plain.run))
    return [plan for index, plan in enumerate(plans) if plan not in plans[:index]]


def suits_release_0_1(recipe: Recipe) -> bool:
    """Whether a worker of release 0.1 would build the same program, if it could build it at all."""
    if not recipe.is_implied or recipe.language in release_0_1.LATER_LANGUAGES:
        return False
    project = recipe.project
    language, manifest = LANGUAGES[recipe.language], project.manifest
    # Reading every file of a large project would keep the site busy for too long.
    if recipe.build and len(project.find_code(language)) > MAX_FILES_READ:
        return False
    if manifest.build is None and recipe.build != language.build:
        return False
    if manifest.has_alias or any(command[0] in language.tools for command in manifest.commands):
        return False
    if recipe.language in ("go", "rust") and not manifest.commands:
        return not any(map(_NEEDS_GO_OR_CARGO.search, project.paths))
    return make_plans(recipe)[0] == _make_plan_of_release_0_1(recipe)


def _make_plan_of_release_0_1(recipe: Recipe, run: tuple[str, ...] = ()) -> Plan:
    if recipe.entry is None or not recipe.build:
        return make_plain_plan(recipe)
    sources = release_0_1.list_sources(recipe.project, recipe.entry, LANGUAGES[recipe.language])
    java_class = release_0_1.find_java_class(recipe.entry) if recipe.entry.suffix == ".java" else ""
    plan = make_plain_plan(recipe, sources, java_class)
    return replace(plan, run=run or plan.run)
