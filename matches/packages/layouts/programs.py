"""Lists the programs in a project, with the evidence that each one plays Spades."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from matches.packages.errors import PackageError
from matches.packages.languages import LANGUAGES, Language
from matches.packages.layouts.code_files import NODE_SUFFIXES, CodeFile, is_aside
from matches.packages.layouts.declarations import find_python_script
from matches.packages.layouts.project import MAX_FILES_READ, Project
from matches.packages.layouts.unsupported import UNSUPPORTED_LANGUAGES
from matches.packages.uploads.archives import read_zip
from matches.packages.uploads.directories import read_file

# A referee's `child.stdin` and `stdin=PIPE` do not count, nor does `input` with a prompt.
_READS_STDIN = re.compile(
    r"(?<![\w.)\]])stdin\b(?! ?[=:])|(?:sys|process|io|os|Deno)\.[sS]tdin|STDIN|\binput\(\)"
    r"|fileinput|(?:open|read|readFileSync|readSync)\(0\b|\bcin\b|\bscanf|getchar|System\.`?in\b"
    r"|fmt\.Scan|\b[rR]ead(?:Line|ln)\(\)|\bgets\b|<>\)"
)
_PROTOCOL_WORD = re.compile(r"(?<![a-z])(?<!Il)[lL]egal|[\"']action\\?[\"']")
_GUARDED_MAIN = r"__main__|require\.main|import\.meta\.(?:main|url *===)"
_TOOL_NAME = re.compile(
    r"(?:^|/)(?:train|tun(?:e|ing)|test|bench|eval|sim(?:ulat|\b)|self_?play|plot|analy[sz]|setup\."
    r"|build\.|referee|tournament|gen(?:erate|\b))[^/]*(?:/main\.\w+)?$|\.(?:config|spec|d)\.\w+$",
    re.IGNORECASE,
)
PLAYS = 2


class Candidate(NamedTuple):
    file: CodeFile
    # One point for reading stdin and one for the protocol's words, here or in a file that it uses.
    evidence: int
    has_main: bool = True
    uses: frozenset[CodeFile] = frozenset()


def list_programs(project: Project, languages: list[Language]) -> list[Candidate]:
    files = project.find_code(*languages)[:MAX_FILES_READ]
    own = [file for file in files if not file.is_auxiliary] or files
    facts = {file: _find_evidence(file.code) for file in own}
    programs: list[Candidate] = []
    for language in languages:
        written = [file for file in own if file.suffix in language.extensions]
        if not written or language.extends:
            continue
        if language.compiled and not NODE_SUFFIXES.issuperset(language.extensions):
            programs += _list_compiled(project, language, written, facts)
        else:
            programs += _list_scripts(project, language, written, facts)
    has_compiled_source = any(p.file.suffix not in NODE_SUFFIXES | {".py"} for p in programs)
    if not project.manifest.language or not programs:
        # Beside its source code, a prebuilt program is probably left over from an older build.
        if not (has_compiled_source and any(p.evidence == PLAYS for p in programs)):
            programs += _list_prebuilt(project, programs)
        programs += _list_unsupported(project)
    return programs


def find_prebuilt_language(project: Project, path: str) -> str:
    """Return the language key for a runnable jar or a Linux executable, or "" for other files."""
    with (project.folder / project.paths[path]).open("rb") as file:
        if not path.endswith(".jar"):
            is_library = re.search(r"\.(?:o|node|so[.\d]*)$", path)
            return "binary" if file.read(4) == b"\x7fELF" and not is_library else ""
        try:
            manifests = (m for m in read_zip(file) if m.name == "META-INF/MANIFEST.MF")
            start = next((next(iter(member.content), b"") for member in manifests), b"")
        except PackageError:
            return ""
    return "java" if b"Main-Class:" in start else ""


def _find_evidence(code: str) -> set[re.Pattern[str]]:
    return {pattern for pattern in (_READS_STDIN, _PROTOCOL_WORD) if pattern.search(code)}


Facts = dict[CodeFile, set[re.Pattern[str]]]


def _count_evidence(file: CodeFile, used: frozenset[CodeFile], facts: Facts) -> int:
    # A training script uses the bot's files, but does not play by the protocol itself.
    used = frozenset() if _TOOL_NAME.search(file.path) else used
    return len(facts[file].union(*(facts[other] for other in used)))


def _list_compiled(
    project: Project, language: Language, files: list[CodeFile], facts: Facts
) -> Iterator[Candidate]:
    """Yield the files with a main function. Any of the language's other files may serve each."""
    mains = [file for file in files if file.matches(language.main)]
    is_c = ".c" in language.extensions + language.also
    endings = (".c", ".cc", ".cpp", ".cxx", ".h", ".hh", ".hpp") if is_c else language.extensions
    others = [project.get(path) for path in project.paths if path.endswith(endings)]
    others = [file for file in others if not file.is_auxiliary][:MAX_FILES_READ]
    helpers = frozenset(file for file in others if not file.matches(language.main))
    facts = facts | {file: _find_evidence(file.code) for file in helpers}
    for file in mains:
        yield Candidate(file, _count_evidence(file, helpers, facts))


def _list_scripts(
    project: Project, language: Language, files: list[CodeFile], facts: Facts
) -> Iterator[Candidate]:
    """Yield the scripts that no other imports, and those that can also be run by themselves."""
    family = NODE_SUFFIXES if files[0].suffix in NODE_SUFFIXES else language.extensions
    scripts = [file for file in facts if file.suffix in family]
    imports = {
        file: {other for other in scripts if other.module_names & file.imports} - {file}
        for file in scripts
    }
    uses = {}
    for file in scripts:
        found, pending = set[CodeFile](), [file]
        while pending:
            pending += (new := imports[pending.pop()] - found)
            found |= new
        uses[file] = frozenset(found - {file})
    for file in files:
        # An import by a tool, or one that is returned, does not make a file a mere module.
        users = [other for other in scripts if file in imports[other] and other not in uses[file]]
        users = [other for other in users if not _TOOL_NAME.search(other.path)]
        # Nor does any import of a bot.py that plays by itself, except by another usual name.
        if file.has_usual_name and len(facts[file]) == PLAYS and _runs_on_import(file):
            users = [other for other in users if other.has_usual_name]
        is_module = bool(users)
        is_script = file.stem == "__main__" or find_python_script(file, project) is not None
        if is_script or file.matches(_GUARDED_MAIN) or not (is_module or file.stem == "__init__"):
            has_main = not is_module and file.matches(language.main)
            yield Candidate(file, _count_evidence(file, uses[file], facts), has_main, uses[file])


def _runs_on_import(file: CodeFile) -> bool:
    if file.suffix == ".py":
        return file.matches(r"^(?:for .{0,200}stdin|while |main\(\))")
    return not file.matches(r"\bexports?\b")


def _list_prebuilt(project: Project, programs: list[Candidate]) -> Iterator[Candidate]:
    # A program that a playing script names is that script's engine.
    players = [p for p in programs if p.evidence == PLAYS]
    mentions = "".join(file.code for p in players for file in (p.file, *p.uses))
    paths = [path for path in project.paths if not (is_aside(path) or "gradle/" in path)]
    jars = [path for path in paths if path.endswith(".jar")][:8]
    for path in jars + [path for path in paths if not path.endswith(".jar")]:
        file = project.get(path)
        if find_prebuilt_language(project, path) and f"/{file.name}" not in mentions:
            chunks = read_file(project.folder / project.paths[path])
            plays = path in jars or any(re.search(rb"(?<![Ii]l)legal", c) for c in chunks)
            yield Candidate(file, PLAYS if plays else 1)


def _list_unsupported(project: Project) -> Iterator[Candidate]:
    """Yield bots in languages that Spar lacks, so that no other program is taken for them."""
    added = {suffix for language in LANGUAGES.values() for suffix in language.extensions}
    for suffix in sorted(UNSUPPORTED_LANGUAGES.keys() - added):
        paths = [path for path in project.paths if path.endswith(suffix) and not is_aside(path)]
        files = [project.get(path) for path in paths[:20]]
        if any(_PROTOCOL_WORD.search(file.text) for file in files):
            yield from (Candidate(f, PLAYS) for f in files if _READS_STDIN.search(f.text))
