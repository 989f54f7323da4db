"""The `spar` command.

Every module in `spar.commands` is imported at start-up. To keep `spar --help` fast, each one
imports the engine, Django and other large libraries only inside its functions.
"""

import atexit
import gc
import sys
from typing import Annotated

import typer

from spar.commands import (
    ask,
    check,
    dataset,
    doctor,
    download,
    duel,
    gauntlet,
    login,
    manage,
    match,
    new,
    params,
    ratings,
    report,
    requests,
    review,
    status,
    submit,
    test,
    tournament,
    tune,
    up,
    verify,
    view,
    worker,
)
from spar.errors import report_errors
from spar.platforms import ServerCommand

GC_THRESHOLD = 50_000

app = typer.Typer(
    add_completion=False,
    context_settings={"help_option_names": ["-h", "--help"]},
    epilog="To begin, run `spar new mybot`. For more help, run `spar COMMAND --help`.",
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command("new")(new.run)
app.command("check")(check.run)
app.command("match")(match.run)
app.command("duel")(duel.run)
app.command("gauntlet")(gauntlet.run)
app.command("params")(params.run)
app.command("tune")(tune.run)
app.command("tournament")(tournament.run)
app.command("review")(review.run)
app.command("report")(report.run)
app.command("view")(view.run)
app.command("ask")(ask.run)
app.command("test")(test.run)
app.command("requests")(requests.run)
app.command("verify")(verify.run)
app.command("dataset")(dataset.run)
app.command("login")(login.run)
app.command("submit")(submit.run)
app.command("status")(status.run)
app.command("download")(download.run)
app.command("ratings")(ratings.run)
app.command("up", cls=ServerCommand)(up.run)
app.command("worker", cls=ServerCommand)(worker.run)
app.command(
    "manage",
    cls=ServerCommand,
    context_settings=manage.CONTEXT_SETTINGS,
    options_metavar="[OPTIONS] COMMAND [ARGS]...",
)(manage.run)
app.command("doctor")(doctor.run)


@app.command("help", hidden=True, context_settings={"allow_extra_args": True})
def show_help(context: typer.Context) -> None:
    """Show the help for one command, or the list of commands."""
    names = {command.name for command in app.registered_commands}
    app([*(name for name in context.args[:1] if name in names), "--help"], prog_name="spar")


def _print_version(is_requested: bool) -> None:
    if is_requested:
        from importlib.metadata import version

        print("spar", version("spar-arena"))
        raise typer.Exit


@app.callback(invoke_without_command=True)
def show_overview(
    context: typer.Context,
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, help="Show Spar's version and exit."),
    ] = False,
) -> None:
    """Spar is an arena for bots that play the card game Spades."""
    # Typer's `no_args_is_help` would exit with status 2.
    if context.invoked_subcommand is None:
        print(context.get_help())


def main() -> None:
    # Imports create many objects and little garbage, so frequent garbage collection, and a last
    # one at exit, would only slow a short command down.
    gc.set_threshold(GC_THRESHOLD)
    atexit.register(gc.freeze)
    with report_errors(prefix=" ".join(["spar", *sys.argv[1:2]])):
        app(prog_name="spar")
