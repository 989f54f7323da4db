"""Reads which programs a project declares in package.json, Cargo.toml and the like.

A file that cannot be parsed declares nothing. If the build needs it, its own tool will report it.
"""

import posixpath
import re
from collections.abc import Iterator
from typing import Any

from matches.packages.layouts.code_files import C_SUFFIXES, NODE_SUFFIXES, CodeFile
from matches.packages.layouts.project import Project

MAKEFILES = ("GNUmakefile", "makefile", "Makefile")
_JAVA_MAIN_CLASS = re.compile(r"[mM]ain-?[cC]lass(?:Name|\.set)?\W{1,9}([\w.]+)")


def find_declaration(file: CodeFile, project: Project) -> str:
    """Return the manifest of the file's own ecosystem if it names the file as a program, or ""."""
    path, is_named = "", False
    if file.suffix == ".py":
        path = project.find_above(file.path, "pyproject.toml")
        is_named = find_python_script(file, project) is not None
    elif file.suffix in NODE_SUFFIXES:
        path = project.find_above(file.path, "package.json")
        is_named = _is_node_program(file, project, path)
    elif file.suffix == ".rs":
        path = project.find_above(file.path, "Cargo.toml")
        default = read_setting(project, path, "package", "default-run")
        name = find_cargo_binary(file, project)
        is_named = bool(name) and default in (None, name)
    elif file.suffix == ".java":
        path = project.find_above(file.path, "pom.xml", "build.gradle", "build.gradle.kts")
        classes = _JAVA_MAIN_CLASS.findall(project.get(path).text) if path else []
        is_named = any(f"/{file.path}".endswith(f"/{c.replace('.', '/')}.java") for c in classes)
    elif file.suffix in C_SUFFIXES:
        path = project.find_above(file.path, *MAKEFILES, "CMakeLists.txt")
        rules = re.sub(r"#.*", "", project.get(path).text) if path else ""
        # With a wildcard, the files that are named are not all that it builds.
        is_named = "*" not in rules and file.stem in re.findall(r"[\w-]+", rules)
    return path if is_named else ""


def read_setting(project: Project, path: str, *keys: str) -> Any:
    """Return a nested value from a JSON or TOML file, or None if it has none."""
    value = project.get(path).settings if path else None
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def find_python_script(file: CodeFile, project: Project) -> tuple[str, str] | None:
    """Return the module and function of the script that pyproject.toml declares in this file."""
    path = project.find_above(file.path, "pyproject.toml")
    for table in (("project", "scripts"), ("tool", "poetry", "scripts")):
        for script in _list_strings(read_setting(project, path, *table)):
            found = re.fullmatch(r"([\w.]+) *: *([\w.]+)", script)
            if found and found[1] in file.module_names:
                return found[1], found[2]
    return None


def find_cargo_binary(file: CodeFile, project: Project) -> str:
    """Return the name under which Cargo builds this file as a program, or ""."""
    path = project.find_above(file.path, "Cargo.toml")
    inside = file.path.removeprefix(path.removesuffix("Cargo.toml"))
    binaries = read_setting(project, path, "bin")
    for binary in binaries if isinstance(binaries, list) else []:
        if isinstance(binary, dict) and posixpath.normpath(str(binary.get("path"))) == inside:
            return str(binary.get("name", ""))
    if inside == "src/main.rs":
        return str(read_setting(project, path, "package", "name") or "")
    found = re.fullmatch(r"src/bin/([^/]+?)(?:/main)?\.rs", inside)
    return found[1] if found and path else ""


def read_start_script(file: CodeFile, project: Project) -> tuple[list[str], list[str]] | None:
    """Return the words before and after this file in package.json's `start` script, if any."""
    path = project.find_above(file.path, "package.json")
    words = str(read_setting(project, path, "scripts", "start") or "").split()
    for index, word in enumerate(words):
        # A file after such an option is loaded first, but is not the program.
        is_preloaded = index > 0 and words[index - 1] in ("-r", "--require", "--import")
        if _names_script(word, path, file) and not is_preloaded:
            return words[:index], words[index + 1 :]
    return None


def _is_node_program(file: CodeFile, project: Project, path: str) -> bool:
    if re.search(r"\.[cm]?[jt]s\b", str(read_setting(project, path, "scripts", "start"))):
        return read_start_script(file, project) is not None
    named = read_setting(project, path, "bin") or read_setting(project, path, "main")
    return any(_names_script(word, path, file) for word in _list_strings(named))


def _names_script(word: str, manifest: str, file: CodeFile) -> bool:
    """Whether a path in package.json means this file, or the file that `tsc` makes of it."""

    def simplify(path: str) -> str:
        if file.suffix.endswith("ts"):
            path = re.sub(r"^(?:(?:dist|build|out|lib)/)?(?:src/)?", "", path)
        return re.sub(r"\.[cm]?[jt]s$", "", path)

    inside = file.path.removeprefix(manifest.removesuffix("package.json"))
    return simplify(posixpath.normpath(word.strip("\"'"))) == simplify(inside)


def _list_strings(value: object) -> Iterator[str]:
    values = value.values() if isinstance(value, dict) else [value]
    return (each for each in values if isinstance(each, str))
