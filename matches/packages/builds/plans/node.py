"""Starts JavaScript as `npm start` would, and compiles TypeScript with esbuild."""

import json
import posixpath
import re
from collections.abc import Callable
from dataclasses import replace

from matches.packages.builds.plans.plan import Plan
from matches.packages.errors import quote_name, quote_names
from matches.packages.languages import LANGUAGES
from matches.packages.layouts.code_files import CodeFile
from matches.packages.layouts.declarations import read_setting, read_start_script
from matches.packages.layouts.entry_names import lacks_module_type
from matches.packages.layouts.project import MAX_FILES_READ
from matches.packages.layouts.recipe import Recipe

# A bundled CommonJS library calls `require`, which an ES module does not have.
_DEFINE_REQUIRE = (
    '--banner:js=const require = (await import("node:module")).createRequire(import.meta.url);'
)


def make_javascript_plans(
    recipe: Recipe, entry: CodeFile, plain: Plan, _: Callable[[], str]
) -> list[Plan]:
    project, plan = recipe.project, _follow_package_json(recipe, entry, plain)
    package = project.find_above(entry.path, "package.json")
    if lacks_module_type(entry, project):
        # Older releases of Node do not detect ES modules.
        settings = read_setting(project, package)
        settings = (settings if isinstance(settings, dict) else {}) | {"type": "module"}
        plan = replace(plan, files={package or "package.json": json.dumps(settings).encode()})
    for source in project.find_code(LANGUAGES["typescript"]):
        if source.stem == entry.stem and not source.is_auxiliary:
            note = (
                f"{quote_name(entry.path)} is run as it is. To have Spar compile "
                f"{quote_name(source.path)} instead, choose that as the entry file."
            )
            return [replace(plan, notes=(*plan.notes, note))]
    return [plan]


def make_typescript_plans(
    recipe: Recipe, entry: CodeFile, plain: Plan, _: Callable[[], str]
) -> list[Plan]:
    """Try both kinds of module: only one has `__dirname`, and only the other top-level `await`."""
    common = _follow_package_json(recipe, entry, plain)
    build, run = (
        tuple(re.sub(r"\.cjs$", ".mjs", word).replace("=cjs", "=esm") for word in command)
        for command in (common.build, common.run)
    )
    module = replace(common, build=(*build, _DEFINE_REQUIRE), run=run)
    package = recipe.project.find_above(entry.path, "package.json")
    files = recipe.project.find_code(LANGUAGES[recipe.language])[:MAX_FILES_READ]
    is_module = read_setting(recipe.project, package, "type") == "module" or any(
        not file.is_auxiliary and file.matches(r"import\.meta") for file in files
    )
    return [module] if is_module else [common, module]


def _follow_package_json(recipe: Recipe, entry: CodeFile, plan: Plan) -> Plan:
    """Pass on the start script's arguments, and name the libraries that were not uploaded."""
    project = recipe.project
    arguments = read_start_script(entry, project)[1:]
    if all(re.fullmatch(r"[\w.=/,:-]+", word) for word in arguments):
        plan = replace(plan, run=(*plan.run, *arguments))
    package = project.find_above(entry.path, "package.json")
    wanted = read_setting(project, package, "dependencies")
    folder = posixpath.join(posixpath.dirname(package), "node_modules")
    if isinstance(wanted, dict) and (
        missing := [n for n in wanted if not project.has(f"{folder}/{n}")]
    ):
        note = (
            f"Spar does not install {quote_names(missing)} from package.json. If the bot needs "
            "a library, run `npm install --omit=dev` and include node_modules in the upload."
        )
        return replace(plan, notes=(note,))
    return plan
