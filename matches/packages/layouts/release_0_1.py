"""How release 0.1 read a source. Do not improve this: it must give that release's answers.

A source that it stored has no record of its entry file, so these rules find that file again. They
also show whether a worker of that release would build a new upload correctly.
"""

import posixpath
import re
from functools import cache

from matches.packages.languages import LANGUAGES, Language
from matches.packages.layouts.code_files import CodeFile
from matches.packages.layouts.project import MAX_FILES_READ, Project

LATER_LANGUAGES = ("typescript", "binary")

_IMPORT_LINE = re.compile(r"\b(?:import|require|include|from\b|mod\b).{0,200}")
_JAVA_TYPE = re.compile(r"^(?:\w+ ){0,3}(?:class|interface|enum|record) +(\w{1,100})", re.M)


def find_entry(project: Project, languages: list[Language]) -> CodeFile | None:
    languages = [each for each in languages if each not in map(LANGUAGES.get, LATER_LANGUAGES)]
    files = project.find_code(*languages)[:MAX_FILES_READ]
    own = [file for file in files if not file.is_auxiliary] or files
    bases = [each for each in reversed(LANGUAGES.values()) if not each.extends]
    by_suffix = {suffix: language for language in bases for suffix in language.extensions}

    @cache
    def imports(file: CodeFile) -> set[str]:
        return set(re.findall(r"[\w-]+", " ".join(_IMPORT_LINE.findall(file.text)[:200])))

    known = [file for file in own if file.suffix in by_suffix]
    mains = [file for file in known if _matches(file, by_suffix[file.suffix].main)]
    stems = {main.stem for main in mains}
    scripts = [file for file in known if not by_suffix[file.suffix].compiled]
    programs = (
        mains + [file for file in scripts if file not in mains and stems & imports(file)] or own
    )
    candidates = [
        file
        for file in programs
        if not any(file.stem in imports(other) for other in programs if other is not file)
        or _matches(file, r"__main__|require\.main")
    ] or programs
    if usual := [
        file for file in programs if file.stem.lower() in ("bot", "main", "index", "__main__")
    ]:
        best = [file for file in usual if file.depth == min(other.depth for other in programs)]
        best = [file for file in best if file in candidates] or best
    else:
        best = [file for file in candidates if file.depth == min(each.depth for each in candidates)]
    return best[0] if len(best) == 1 else None


def list_sources(project: Project, entry: CodeFile, language: Language) -> list[str]:
    files = [file for file in project.find_code(language) if not file.is_test]
    included = {
        posixpath.basename(path)
        for file in files
        for path in re.findall(r'^#include "(.{1,200}?)"', file.text, re.MULTILINE)
    }
    return [entry.path] + [
        file.path
        for file in files
        if file is not entry
        and file.name not in included
        and (file.suffix == ".java" or not _matches(file, language.main))
    ]


def find_java_class(entry: CodeFile) -> str:
    main = re.search(LANGUAGES["java"].main, entry.text)
    names = _JAVA_TYPE.findall(entry.text[: main.end() if main else 0]) or [entry.stem]
    package = re.search(r"^package +([\w.]{1,200}) *;", entry.text, re.MULTILINE)
    return f"{package[1]}.{names[-1]}" if package else str(names[-1])


def _matches(file: CodeFile, pattern: str) -> bool:
    return bool(pattern) and re.search(pattern, file.text, re.MULTILINE) is not None
