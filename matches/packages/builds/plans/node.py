"""Starts JavaScript as `npm start` would, and compiles TypeScript with esbuild."""

import json
import posixpath
import re
from collections.abc import Callable
from dataclasses import replace
from urllib.parse import quote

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
    files = recipe.project.find_code(LANGUAGES[recipe.language])[:MAX_FILES_READ]
    edited = {
        file.path: _keep_own_location(recipe.project.read(file.path), file, entry)
        for file in files
        if file is not entry and file.matches(r"import\.meta|__dirname|__filename|require\.main")
    }
    common = replace(_follow_package_json(recipe, entry, plain), files=edited)
    build, run = (
        tuple(re.sub(r"\.cjs$", ".mjs", word).replace("=cjs", "=esm") for word in command)
        for command in (common.build, common.run)
    )
    module = replace(common, build=(*build, _DEFINE_REQUIRE), run=run)
    package = recipe.project.find_above(entry.path, "package.json")
    is_module = read_setting(recipe.project, package, "type") == "module" or any(
        not file.is_auxiliary and file.matches(r"import\.meta") for file in files
    )
    return [module] if is_module else [common, module]


def _keep_own_location(code: bytes, file: CodeFile, entry: CodeFile) -> bytes:
    """Rewrite an imported file, which in a bundle would take itself for the entry file.

    It would look for its data in the wrong folder, and run what it runs only as a program.
    """
    path = posixpath.relpath(f"/{file.path}", f"/{entry.folder}")
    to_folder, to_file = json.dumps(f"/{posixpath.dirname(path) or '.'}"), json.dumps(f"/{path}")
    expressions = {
        "import.meta.url": f'new URL("./{quote(path)}", import.meta.url).href',
        "import.meta.dirname": f"import.meta.dirname.concat({to_folder})",
        "import.meta.filename": f"import.meta.dirname.concat({to_file})",
        "import.meta.main": "false",
        "require.main === module": "false",
        "require.main == module": "false",
    }
    # An ES module has these only if it declares them itself.
    if not file.matches(r"(?:const|let|var) __(?:dir|file)name"):
        expressions["__dirname"] = f"__dirname.concat({to_folder})"
        expressions["__filename"] = f"__dirname.concat({to_file})"
    pattern = rf"(?<![\w.\"'])(?:{'|'.join(map(re.escape, expressions))})\b".encode()
    return re.sub(pattern, lambda name: expressions[name[0].decode()].encode(), code)


def _follow_package_json(recipe: Recipe, entry: CodeFile, plan: Plan) -> Plan:
    """Pass on the start script's arguments, and say what else in package.json is not followed."""
    project = recipe.project
    before, arguments = read_start_script(entry, project) or ([], [])
    unused = [word for word in before if word.startswith("-")]
    if not all(re.fullmatch(r"[\w.=/,:-]+", word) for word in arguments):
        unused, arguments = unused + arguments, []
    notes = []
    if unused:
        notes.append(
            f"Spar leaves out {quote_names(unused)} from package.json's start script. If the bot "
            "needs that, give the whole command as run in bot.toml."
        )
    package = project.find_above(entry.path, "package.json")
    wanted = read_setting(project, package, "dependencies")
    folder = posixpath.join(posixpath.dirname(package), "node_modules")
    if isinstance(wanted, dict) and (
        missing := [n for n in wanted if not project.has(f"{folder}/{n}")]
    ):
        notes.append(
            f"Spar does not install {quote_names(missing)} from package.json. If the bot needs "
            "a library, run `npm install --omit=dev` and include node_modules in the upload."
        )
    return replace(plan, run=(*plan.run, *arguments), notes=tuple(notes))
