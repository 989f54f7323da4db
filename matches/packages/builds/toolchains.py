"""Finds out which languages work inside a sandbox."""

import re
import sys
from concurrent.futures import ThreadPoolExecutor

from matches.packages.languages import LANGUAGES, Language
from sandbox import Limits, Program, Sandbox

_PROBE_SECONDS = 60
_PROBE_LIMITS = Limits(memory_mb=1024, threads=256)


def toolchains(sandbox: Sandbox) -> dict[str, str]:
    """Return the version of each language whose programs are all installed."""
    with ThreadPoolExecutor(4) as pool:
        versions = pool.map(
            lambda language: find_toolchain_version(language, sandbox), LANGUAGES.values()
        )
    return {key: version for key, version in zip(LANGUAGES, versions, strict=True) if version}


def find_toolchain_version(language: Language, sandbox: Sandbox) -> str | None:
    probe = Program(language.version, {}, language.environment, "/tmp", required=language.programs)
    result = sandbox.run(probe, _PROBE_LIMITS, _PROBE_SECONDS)
    if not result.ok:
        return None
    # Distributions put a version of their own in brackets, before or after the real one.
    found = re.search(r"(\d+\.\d[\d.]*)", re.sub(r"\(.*?\)", "", result.log))
    if found is None:
        return "present"
    return f"{language.programs[0]} {found[1]}" if language.compiled else found[1]


def describe_missing_toolchain(language: Language, sandbox: Sandbox) -> str:
    has_hint = language.install and sys.platform == "linux"
    hint = f" On Debian or Ubuntu, run `sudo {language.install}`." if has_hint else ""
    return (
        f"{language.name} is not installed, or the sandbox ({sandbox.name}) cannot see it. "
        f"It needs {', '.join(language.programs)}.{hint} Run `spar doctor` for details."
    )
