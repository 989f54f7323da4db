import importlib
import os
from pathlib import Path
from typing import Annotated

import typer

from spar.errors import Failure

CONTEXT = {
    "allow_extra_args": True,
    "ignore_unknown_options": True,
    "allow_interspersed_args": False,
}
MAKES_AN_ARENA = ("prepare", "migrate", "restore", "check", "help")


def run(
    context: typer.Context,
    data: Annotated[
        Path, typer.Option(envvar="SPAR_DATA", metavar="DIR", help="The arena's data folder.")
    ] = Path("spar-data"),
) -> None:
    """Run one of Django's or Spar's management commands, as manage.py does in a checkout.

    Such as: backup FILE, restore FILE, worker_token NAME, changepassword NAME.
    `spar manage help` lists them all.
    """
    arguments = context.args or ["help"]
    elsewhere = os.environ.get("SPAR_DATABASE_URL")
    if not (data.expanduser().is_dir() or elsewhere or arguments[0] in MAKES_AN_ARENA):
        typer.echo(f"There is no arena in {data}. Name its folder with --data.", err=True)
        raise typer.Exit(2)
    os.environ["SPAR_DATA"] = str(data)
    os.environ["DJANGO_SETTINGS_MODULE"] = "arena.settings"

    from django.core.exceptions import ImproperlyConfigured
    from django.core.management import execute_from_command_line
    from django.db import OperationalError

    try:
        # Django would hold back a bad setting's error, and then fail on something else.
        importlib.import_module("arena.settings")
        execute_from_command_line(["spar manage", *arguments])
    except ImproperlyConfigured as error:
        raise Failure(error) from error
    except OperationalError as error:
        raise Failure(f"The database cannot be used: {error}") from error
