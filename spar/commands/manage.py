"""`spar manage`: runs a Django management command."""

import importlib
import os
from pathlib import Path
from typing import Annotated

import typer

from spar.errors import CommandError

# Everything from the first argument on is passed to Django unchanged, including options.
CONTEXT_SETTINGS = {
    "allow_extra_args": True,
    "ignore_unknown_options": True,
    "allow_interspersed_args": False,
}
# These may run before the data folder exists.
COMMANDS_WITHOUT_DATA = ("prepare", "migrate", "restore", "check", "help")


def run(
    context: typer.Context,
    data: Annotated[
        Path, typer.Option(envvar="SPAR_DATA", metavar="DIR", help="The arena's data folder.")
    ] = Path("spar-data"),
) -> None:
    """Run a management command on an arena's data.

    COMMAND is one of Spar's or Django's management commands, such as `backup FILE`, `restore
    FILE`, `worker_token NAME` or `changepassword NAME`. Run `spar manage help` to list them all.
    """
    arguments = context.args or ["help"]
    database_url = os.environ.get("SPAR_DATABASE_URL")
    if not (data.expanduser().is_dir() or database_url or arguments[0] in COMMANDS_WITHOUT_DATA):
        typer.echo(f"There is no arena in {data}. Give its data folder with --data.", err=True)
        raise typer.Exit(2)
    os.environ["SPAR_DATA"] = str(data)
    os.environ["DJANGO_SETTINGS_MODULE"] = "arena.settings"

    from django.core.exceptions import ImproperlyConfigured
    from django.core.management import execute_from_command_line
    from django.db import OperationalError

    try:
        # Import the settings first, or Django would hide their error behind a later one.
        for problem in importlib.import_module("arena.settings").SETTINGS_PROBLEMS:
            typer.echo(f"Warning: {problem}", err=True)
        execute_from_command_line(["spar manage", *arguments])
    except ImproperlyConfigured as error:
        raise CommandError(error) from error
    except OperationalError as error:
        raise CommandError(f"The database cannot be used: {error}") from error
