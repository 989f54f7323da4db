"""The package's extras, which hold the large libraries that only some commands need."""

import sys

from spar.errors import CommandError
from spar.output import join_command

DISTRIBUTION = "spar-arena"


def format_install_command(extra: str) -> str:
    """Return the command that adds an extra to this installation, wherever that came from."""
    from importlib import metadata

    # With the exact version, pip keeps the Spar that is installed, and needs no index to have it.
    requirement = f"{DISTRIBUTION}[{extra}]=={metadata.version(DISTRIBUTION)}"
    return join_command([sys.executable, "-m", "pip", "install", requirement])


def describe_missing_extra(extra: str) -> str:
    return (
        f"The libraries for {extra} are not installed. To add them, run:\n"
        f"  {format_install_command(extra)}"
    )


def is_extra_installed(extra: str) -> bool:
    from importlib import metadata

    from packaging.requirements import Requirement

    def is_met(requirement: Requirement) -> bool:
        found = next(iter(metadata.distributions(name=requirement.name)), None)
        return found is not None and requirement.specifier.contains(found.version, prereleases=True)

    return all(
        is_met(Requirement(requirement))
        for requirement in metadata.requires(DISTRIBUTION) or []
        if requirement.replace("'", '"').endswith(f'extra == "{extra}"')
    )


def require_extra(extra: str) -> None:
    if not is_extra_installed(extra):
        raise CommandError(describe_missing_extra(extra))
