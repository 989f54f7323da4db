"""The `spar` command. Each subcommand's module is imported only when it is called."""

import atexit
import gc
import importlib
import sys

OBJECTS_BETWEEN_COLLECTIONS = 50_000

# Each name is a module in spar.commands, whose function `run` is the Typer command.
COMMANDS = {
    "new": "Write a starter bot into a folder.",
    "check": "Build and try a bot exactly as an upload would be.",
    "match": "Play a duplicate match between bots.",
    "duel": "Play until it is clear which of two bots is stronger.",
    "tournament": "Play a whole tournament, with no site.",
    "view": "Write a replay and the viewer as one HTML file.",
    "requests": "Print the lines that a seat was sent in a game.",
    "verify": "Play replays again and check them against the rules.",
    "login": "Sign in to an arena.",
    "submit": "Upload a bot and follow its check.",
    "ratings": "Recompute a ladder's ratings from its download.",
    "up": "Run the whole arena on this machine.",
    "worker": "Play an arena's matches on this machine.",
    "manage": "Run an operator's command on an arena's data.",
    "doctor": "Say which languages and guards this machine has.",
}


def overview() -> str:
    commands = "\n".join(f"  {name:<12}{purpose}" for name, purpose in COMMANDS.items())
    return (
        "Usage: spar COMMAND [ARGS]...\n\n"
        "  An arena for bots that play Spades.\n\n"
        f"Commands:\n{commands}\n\n"
        "A BOT is a source file, a folder, an archive or house:NAME.\n"
        "`spar COMMAND --help` lists a command's options."
    )


def main() -> None:
    name, *arguments = sys.argv[1:] or ["--help"]
    if name == "help" and arguments and arguments[0] in COMMANDS:
        _call(arguments[0], ["--help"])
    elif name in ("--help", "-h", "help"):
        print(overview())
    elif name == "--version":
        from importlib.metadata import version

        print("spar", version("spar-arena"))
    elif name in COMMANDS:
        _call(name, arguments)
    else:
        from difflib import get_close_matches

        close = get_close_matches(name, COMMANDS, n=1)
        mend = f"Did you mean `spar {close[0]}`?" if close else "`spar --help` lists them."
        print(f"spar: there is no command {name!r}. {mend}", file=sys.stderr)
        sys.exit(2)


def _call(name: str, arguments: list[str]) -> None:
    # Imports make many objects and little garbage, so Python's own pace of collecting, and its
    # last search at the exit, would only slow a short command.
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)

    import typer

    from spar.errors import reported
    from spar.usage import Command

    module = importlib.import_module(f"spar.commands.{name}")
    app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
    context = {"help_option_names": ["-h", "--help"], **getattr(module, "CONTEXT", {})}
    app.command(cls=Command, context_settings=context)(module.run)
    with reported(name):
        app(args=arguments, prog_name=f"spar {name}")
