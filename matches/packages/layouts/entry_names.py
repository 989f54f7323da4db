"""The few cases in which an entry file cannot keep its name."""

import re
import sys
from typing import NamedTuple

from matches.packages.languages import LANGUAGES
from matches.packages.layouts.code_files import CodeFile
from matches.packages.layouts.declarations import read_setting
from matches.packages.layouts.project import MAX_FILES_READ, Project

_MODULE_SYNTAX = r"""^(?:import [^(\n]{0,200}["'{]|export )"""
_JAVA_TOKEN = re.compile(
    r"[{};]|\bpublic\b|\b(?:class|interface|enum|record)\s++(\w++)|\bvoid\s++main\b"
)


class JavaNames(NamedTuple):
    # The public class, after which the file must be named, or "".
    public: str
    # The full name of the class with `main`.
    main: str


def repair_entry_name(entry: CodeFile, project: Project) -> CodeFile:
    name = entry.name
    if entry.suffix == ".java":
        name = f"{find_java_names(entry).public or entry.stem}.java"
    elif entry.suffix == ".py" and _hides_library(entry, project):
        name = f"{entry.stem}_bot.py"
    elif entry.suffix == ".go" and re.search(r"^\W|^_|_(?:test|windows|darwin)$", entry.stem):
        # Go skips or refuses such a file.
        name = "bot.go"
    elif entry.suffix == ".js" and entry.matches(_MODULE_SYNTAX):
        # Older releases of Node do not detect an ES module.
        package = project.find_above(entry.path, "package.json")
        if read_setting(project, package, "type") != "module" and not lacks_module_type(
            entry, project
        ):
            name = f"{entry.stem}.mjs"
    return project.get(project.rename(entry.path, name))


def lacks_module_type(entry: CodeFile, project: Project) -> bool:
    """Whether the entry file imports ES modules named .js, but package.json states no type."""
    files = project.find_code(LANGUAGES["javascript"])[:MAX_FILES_READ]
    modules = [f for f in files if f.suffix == ".js" and entry.imports & f.module_names]
    stated = read_setting(project, project.find_above(entry.path, "package.json"), "type")
    return stated is None and any(module.matches(_MODULE_SYNTAX) for module in modules)


def find_java_names(file: CodeFile) -> JavaNames:
    """Follow the braces, to tell the file's public class and the outermost class with `main`."""
    public, declared, is_public = "", "", False
    enclosing: list[str] = []
    main: list[str] | None = None
    for token in _JAVA_TOKEN.finditer(file.bare_code):
        if token[1]:
            declared = token[1]
            public = public or (declared if is_public and not enclosing else "")
        elif token[0] == "public":
            is_public = True
        elif token[0].startswith("void"):
            main = list(enclosing[:9]) if main is None or len(enclosing) < len(main) else main
        else:
            if token[0] == "{":
                enclosing.append(declared)
            elif token[0] == "}":
                del enclosing[-1:]
            declared, is_public = "", False
    name = "$".join(main or [public or file.stem])
    package = re.search(r"\bpackage\s++([\w.]++)", file.bare_code)
    return JavaNames(public, f"{package[1]}.{name}" if package else name)


def _hides_library(entry: CodeFile, project: Project) -> bool:
    """Whether a script such as random.py would be imported in place of the library of that name."""
    if entry.depth or entry.stem == "__main__":
        return False
    imports_itself = entry.matches(
        rf"^(?:import [\w, ]{{0,200}}\b|import |from ){re.escape(entry.stem)}\b"
    )
    is_library = entry.stem in sys.stdlib_module_names or entry.stem == "spades"
    return not project.has(entry.stem) and (is_library or imports_itself)
