"""Tells an option that the user typed from one that has its default."""

from typing import Any

import typer


def get_if_given(context: typer.Context, name: str) -> Any:
    """Return the option's value, or None if it was not on the command line."""
    source = context.get_parameter_source(name)
    return context.params[name] if source and source.name == "COMMANDLINE" else None
