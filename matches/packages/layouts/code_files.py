"""Inspects a source file for imports and main functions. The site may not run a toolchain."""

import json
import posixpath
import re
import sys
from collections.abc import Callable
from functools import cached_property
from pathlib import PurePosixPath

from matches.packages.errors import PackageError
from matches.packages.text import parse_toml

C_SUFFIXES = {".c", ".cc", ".cpp", ".cxx"}
NODE_SUFFIXES = {".js", ".mjs", ".cjs", ".ts", ".mts", ".cts"}
USUAL_NAMES = {"bot", "mybot", "my_bot", "main", "index", "__main__"}

_TEST_PATH = re.compile(r"(?:^|/)(?:tests?/|test_|conftest\.)|(?:[._]test|Test)\.\w+$")
_LIBRARY_PATH = re.compile(r"(?:^|/)(?:node_modules|vendor)/")
# Folders for what is kept beside a bot: its opponents, tools, libraries and earlier versions.
_ASIDE_FOLDER = re.compile(
    r"(?:^|/)(?:(?:old|backup|archive|legacy|previous)(?:[-_ ][^/]*|d|s)?|bak|v\d+|versions"
    r"|(?:opponent|enem(?:y|ie)|rival|sparring|baseline|starter|template|example|sample|demo|tool"
    r"|script|util|lib|dep|doc|experiment|notebook|benchmark|spec|test|other)s?|bench(?:es)?"
    r"|__tests__|train(?:ing)?|scratch|misc|tmp|third[-_]?party|extern(?:al)?|_deps"
    r"|site-packages|node_modules|vendor)/",
    re.IGNORECASE,
)

# A string or comment that is not closed runs to the end, so that no text is scanned twice.
_STRING = r'"(?:\\.|[^"\\\n])*+"?'
_SINGLE_QUOTED = r"'(?:\\.|[^'\\\n])*+'?"
_C_COMMENT = r"//[^\n]*|/\*.*?(?:\*/|\Z)"
_PYTHON_TOKENS = (
    rf"""#[^\n]*|\"\"\".*?(?:\"\"\"|\Z)|'''.*?(?:'''|\Z)|({_STRING}|{_SINGLE_QUOTED})"""
)
_NODE_TOKENS = rf"{_C_COMMENT}|({_STRING}|{_SINGLE_QUOTED}|`(?:\\.|[^`\\])*+`?)"
_C_TOKENS = rf"""{_C_COMMENT}|(\"\"\".*?(?:\"\"\"|\Z)|{_STRING}|'\\?.'|`[^`]*+`?)"""
_TOKENS = {
    ".py": _PYTHON_TOKENS,
    **dict.fromkeys(NODE_SUFFIXES, _NODE_TOKENS),
    **dict.fromkeys([*C_SUFFIXES, ".h", ".hpp", ".java", ".go", ".rs"], _C_TOKENS),
}
_PYTHON_IMPORT = re.compile(
    r"(?:^|[;:])[ \t]*+(?:from ++([\w.]++) *+)?import\b *+(\([^()]*+|[^;\n]*+)", re.MULTILINE
)
_NODE_IMPORT = re.compile(r"""\b(?:from|import|require)[\s(]*+["'][.@~#][./]*+([^"'\n]*+)""")


def is_aside(path: str) -> bool:
    # In Java, com.example is only the usual name of a package.
    return _ASIDE_FOLDER.search(re.sub(r"\b(?:com|org)/example/", "", path)) is not None


class CodeFile:
    def __init__(self, path: str, read: Callable[[], bytes]) -> None:
        self._read = read
        self.path = path
        self.folder, self.name = posixpath.split(path)
        self.stem = PurePosixPath(path).stem
        self.suffix = PurePosixPath(path).suffix
        self.depth = path.count("/")
        self.has_usual_name = self.stem.lower() in USUAL_NAMES
        self.is_test = _TEST_PATH.search(path) is not None
        # A test or a third-party library is unlikely to be the entry file.
        self.is_auxiliary = self.is_test or _LIBRARY_PATH.search(path) is not None

    @cached_property
    def text(self) -> str:
        return self._read().decode(errors="replace")

    @cached_property
    def code(self) -> str:
        """The text without its comments."""
        return self._replace_tokens(r"\1")

    @cached_property
    def bare_code(self) -> str:
        """The text without its comments and strings."""
        return self._replace_tokens(" ")

    def matches(self, pattern: str) -> bool:
        # Python's `__main__` is a string, but in other languages a string only misleads.
        code = self.bare_code if _TOKENS.get(self.suffix) is _C_TOKENS else self.code
        return bool(pattern) and re.search(pattern, code, re.MULTILINE) is not None

    @cached_property
    def imports(self) -> set[str]:
        """The dotted names that a script imports, except the standard library's."""
        if self.suffix in NODE_SUFFIXES:
            return {_to_module_name(path) for path in _NODE_IMPORT.findall(self.code)[:200]}
        names: set[str] = set()
        for package, listed in _PYTHON_IMPORT.findall(self.code)[:200]:
            for module in re.findall(r"(?:^|,)[\s(]*+([\w.]++|\*)", listed)[:50]:
                parts = f"{package}.{module}"[:200].strip(".").split(".")
                if package.startswith(".") or parts[0] not in sys.stdlib_module_names:
                    names.update(".".join(parts[: end + 1]) for end in range(len(parts)))
        return names

    @cached_property
    def module_names(self) -> set[str]:
        """The dotted names by which a script may be imported, from any folder above it."""
        parts = _to_module_name(self.path).split(".")
        names = {".".join(parts[start:]) for start in range(len(parts))}
        return names | ({"index"} if self.stem == "index" else set())

    @property
    def includes(self) -> list[str]:
        """The paths that a C or C++ file includes."""
        return re.findall(r'^[ \t]*+#[ \t]*+include *+["<]([^">\n]++)', self.code, re.MULTILINE)

    @cached_property
    def settings(self) -> object:
        """The content of a JSON or TOML file, or None if it cannot be parsed."""
        try:
            if self.suffix == ".json":
                return json.loads(self.text)
            return parse_toml(self._read(), self.name)
        except (PackageError, ValueError, RecursionError):
            return None

    def _replace_tokens(self, replacement: str) -> str:
        tokens = _TOKENS.get(self.suffix)
        return re.sub(tokens, replacement, self.text, flags=re.DOTALL) if tokens else self.text


def _to_module_name(path: str) -> str:
    return re.sub(r"(?:/(?:__init__|index))?(?:\.(?:py|[cm]?[jt]s))?$", "", path).replace("/", ".")
