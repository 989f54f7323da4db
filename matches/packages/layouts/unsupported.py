"""Names what Spar cannot run, and says what to do instead."""

from collections.abc import Iterable
from pathlib import PurePosixPath

from matches.packages.errors import PackageError, quote_name
from matches.packages.languages import LANGUAGES

_AS_JAR = "Build a runnable jar that includes its libraries, and upload that."
_AS_BINARY = "Compile it to a statically linked Linux executable, and upload that."
_ASK_OPERATOR = "Ask the arena's operator to add the language."

UNSUPPORTED_LANGUAGES = {
    ".kt": ("Kotlin", _AS_JAR),
    ".scala": ("Scala", _AS_JAR),
    ".clj": ("Clojure", _AS_JAR),
    ".groovy": ("Groovy", _AS_JAR),
    ".cs": ("C#", _AS_BINARY),
    ".fs": ("F#", _AS_BINARY),
    ".hs": ("Haskell", _AS_BINARY),
    ".ml": ("OCaml", _AS_BINARY),
    ".swift": ("Swift", _AS_BINARY),
    ".zig": ("Zig", _AS_BINARY),
    ".nim": ("Nim", _AS_BINARY),
    ".dart": ("Dart", _AS_BINARY),
    ".rb": ("Ruby", _ASK_OPERATOR),
    ".php": ("PHP", _ASK_OPERATOR),
    ".lua": ("Lua", _ASK_OPERATOR),
    ".pl": ("Perl", _ASK_OPERATOR),
    ".jl": ("Julia", _ASK_OPERATOR),
    ".R": ("R", _ASK_OPERATOR),
}
_UNSUPPORTED_FILES = {
    ".ipynb": (
        "a Jupyter notebook",
        "Please export it as a Python script (`jupyter nbconvert --to script`), and upload that.",
    ),
    ".exe": ("a Windows program", "Upload its source code, or an executable for Linux."),
    ".jar": ("a jar that names no main class", "Add Main-Class to its manifest."),
    ".class": ("a compiled Java class", "Upload its source code, or a runnable jar."),
    ".zip": ("an archive inside the upload", "Upload that archive by itself."),
    ".sh": ("a shell script", 'Add a file bot.toml with language = "binary" and a run command.'),
}


def refuse_unsupported(paths: Iterable[str]) -> None:
    """Raise an error that names the first of these files that Spar knows and cannot run."""
    by_suffix = {PurePosixPath(path).suffix: path for path in sorted(paths, reverse=True)}
    # An operator may have added one of these languages.
    for language in LANGUAGES.values():
        for extension in language.extensions:
            by_suffix.pop(extension, None)
    for suffix, (name, advice) in (UNSUPPORTED_LANGUAGES | _UNSUPPORTED_FILES).items():
        if path := by_suffix.get(suffix):
            kind = f"written in {name}" if suffix in UNSUPPORTED_LANGUAGES else name
            raise PackageError(f"{quote_name(path)} is {kind}, which Spar cannot run. {advice}")
