"""Tells the author what was installed and what was not, in the build's log and the checklist."""

import re
from difflib import get_close_matches
from pathlib import Path

from msgspec.structs import replace
from packaging.utils import canonicalize_name

from matches.packages.checks.checklist import Checklist, CheckStep
from matches.packages.dependencies.lock import Lock, read_lock
from matches.packages.dependencies.requirements import ALIASES
from matches.packages.dependencies.settings import COMMON_PACKAGES
from matches.packages.errors import quote_name, quote_names

_ENDED = ("no_start", "crash")
_MAX_LISTED = 10
_MAX_IN_LOG = 300
_MISSPELLING_SIMILARITY = 0.8
_TRAINING_LIBRARIES = {"torch", "tensorflow", "keras", "jax", "stable-baselines3"}
_ONNX_HINT = "Export the model to ONNX and run it with onnxruntime, or use its weights with NumPy."


def describe_lock(lock: Lock) -> str:
    """Return the lines for the build's log."""
    lines = [_describe_pins(lock, _MAX_IN_LOG)]
    lines += [f"Warning: {warning}" for warning in _list_warnings(lock, _MAX_IN_LOG)]
    return "\n".join(lines) + "\n"


def add_packages_step(checklist: Checklist, built: Path) -> Checklist:
    """Add the step "packages". A package that is missing fails nothing until the bot needs it."""
    lock = read_lock(built)
    failure = checklist.failure
    # A bot that is slow or plays a wrong card may have the same words in its log, as a warning.
    if failure and failure.kind in _ENDED and (hint := _explain(failure.stderr, lock)):
        checklist = replace(checklist, failure=replace(failure, mend=hint))
    if lock is None:
        return checklist
    detail = _describe_pins(lock, _MAX_LISTED)
    if warnings := _list_warnings(lock, _MAX_LISTED):
        detail += f" Warning: {' '.join(warnings)}"
    return replace(checklist, steps=[CheckStep("packages", True, detail), *checklist.steps])


def _describe_pins(lock: Lock, limit: int) -> str:
    if not lock.pins:
        return "No packages were installed."
    more = f" and {len(lock.pins) - limit} more" if len(lock.pins) > limit else ""
    return f"Installed for {lock.target.describe()}: {', '.join(lock.pins[:limit])}{more}."


def _list_warnings(lock: Lock, limit: int) -> list[str]:
    warnings = list(lock.warnings[:limit])
    if len(lock.warnings) > limit:
        warnings.append(f"There are {len(lock.warnings) - limit} more warnings.")
    if lock.refused:
        names = quote_names(list(lock.refused), limit)
        warnings.append(f"Not on the list of allowed packages, and so not installed: {names}.")
        warnings += list(filter(None, map(_suggest_spelling, lock.refused)))[:limit]
    return warnings


def _suggest_spelling(name: str) -> str:
    others = [each for each in (*COMMON_PACKAGES, *ALIASES) if abs(len(each) - len(name)) <= 1]
    nearest = get_close_matches(name, others, 1, _MISSPELLING_SIMILARITY)
    if not nearest or name in others:
        return ""
    return f"Is {quote_name(name)} a misspelling of {ALIASES.get(nearest[0], nearest[0])}?"


def _explain(stderr: str, lock: Lock | None) -> str:
    """Return a hint if the bot failed for lack of a package, or of the right version of one."""
    missing = re.findall(r"ModuleNotFoundError: No module named '(\w{1,100})([\w.]*)'", stderr)
    if "InconsistentVersionWarning" in stderr or (
        missing and missing[-1][1] and lock and lock.pins
    ):
        return (
            "A pickled model needs the versions that saved it. If the bot loads one, put those "
            "versions in requirements.txt, as `pip freeze` prints them."
        )
    if not missing or missing[-1][1]:
        return ""
    module = missing[-1][0]
    name = ALIASES.get(module.lower(), canonicalize_name(module))
    problem = f"The bot imports {module}, which is not installed."
    if lock and name in lock.refused:
        hint = (
            _ONNX_HINT if name in _TRAINING_LIBRARIES else "Do without it, or copy it into the bot."
        )
        return (
            f"{problem} {name} is not on the list of allowed packages. {hint} "
            "The operator can also add it to SPAR_PYTHON_PACKAGES."
        )
    if lock and (warnings := _list_warnings(lock, _MAX_LISTED)):
        relevant = [warning for warning in lock.warnings if warning.startswith(f"'{name}")]
        if relevant:
            return f"{problem} {' '.join(relevant[:_MAX_LISTED])}"
        problem += f" {' '.join(warnings)}"
    return (
        f"{problem} If it is a package, list {name} in requirements.txt. "
        "If it is your own file, put it in the bot's folder."
    )
