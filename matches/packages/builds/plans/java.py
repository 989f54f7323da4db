"""Builds Java with javac. Maven and Gradle need a network, so only their layout is followed."""

import re
from collections.abc import Callable
from dataclasses import replace

from matches.packages.builds.plans.plan import Command, Plan
from matches.packages.layouts.code_files import CodeFile
from matches.packages.layouts.entry_names import find_java_names
from matches.packages.layouts.recipe import Recipe

# Not target/ and build/, where a jar is an older build of the bot itself.
_LIBRARY_FOLDER = re.compile(r"(?:^|/)(?:libs?|jars|dependency)$")
_RESOURCE_FOLDER = re.compile(r"(?<!test/)\b(?:resources|res)$")


def make_plans(recipe: Recipe, entry: CodeFile, plain: Plan, _: Callable[[], str]) -> list[Plan]:
    if not plain.build:
        return [plain]
    project = recipe.project
    jars = {project.get(path).folder for path in project.paths if path.endswith(".jar")}
    libraries = [f"{f}/*" for f in sorted(jars - {"lib"}) if _LIBRARY_FOLDER.search(f)]
    resources = sorted(filter(_RESOURCE_FOLDER.search, project.folders))
    # IDEs also put the files that lie among the sources on the class path.
    package = find_java_names(entry).main.rpartition(".")[0].replace(".", "/")
    root = entry.folder.removesuffix(package).rstrip("/")
    if root and any(p.startswith(f"{root}/") and not p.endswith(".java") for p in project.paths):
        resources.append(root)
    build = _extend_class_path(plain.build, libraries)
    return [replace(plain, build=build, run=_extend_class_path(plain.run, resources + libraries))]


def _extend_class_path(command: Command, paths: list[str]) -> Command:
    return tuple(
        ":".join([word, *paths]) if index and command[index - 1] == "-cp" else word
        for index, word in enumerate(command)
    )
