"""`spar params`: lists a bot's parameters, and changes their defaults."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from spar import options
from spar.errors import UsageError
from spar.output import escape, make_console, make_table, print_json

if TYPE_CHECKING:
    from matches.params import Param, Params


def run(
    bot: Annotated[str, typer.Argument(metavar="BOT", help=options.BOT_HELP)],
    save: Annotated[
        bool,
        typer.Option("--save", help="Write the values after the @ to bot.toml, as the defaults."),
    ] = False,
    entries: options.Entries = None,
    as_json: options.Json = False,
) -> None:
    """List a bot's parameters, or save new defaults."""
    from tempfile import TemporaryDirectory

    from matches.house_bots import HOUSE_PREFIX
    from matches.packages import load
    from matches.resource_limits import MIB, RANGES
    from spar.bot_argument import COPY_HINT, BotArgument

    argument = BotArgument.parse(bot)
    if save and not argument.overrides:
        raise UsageError("There is nothing to save. Give the new values, as in mybot@depth=4.")
    with TemporaryDirectory(prefix="spar-source-") as scratch:
        entry, limit = (entries or [""])[0], RANGES["upload_mb"][-1] * MIB
        declared = load(argument.location, Path(scratch, "source"), entry, limit).params or ()
    params = argument.resolve_params(declared)
    if save:
        from spar.saved_params import save_defaults

        path = save_defaults(Path(argument.location), {n: params[n] for n in argument.overrides})
    if as_json:
        print_json({"params": params})
        return
    if params:
        _print_table(declared, params, "Was" if save else "Default", bool(argument.overrides))
    elif argument.location.startswith(HOUSE_PREFIX):
        print(f"A house bot has no parameters. {COPY_HINT}")
    else:
        print("The bot has no parameters. Declare them in its bot.toml, under [params].")
    if save:
        print(f"\nThese values are now the defaults in {escape(path)}.")


def _print_table(
    declared: tuple["Param", ...], params: "Params", default_heading: str, has_overrides: bool
) -> None:
    from matches.params import format_value

    by_name = {param.name: param for param in declared}
    table = make_table("Parameter", f">{default_heading}", *[">Value"] * has_overrides, ">Range")
    for name, value in params.items():
        param = by_name.get(name)
        default = format_value(param.default) if param else ""
        limits = " to ".join(map(format_value, param.range)) if param and param.range else ""
        table.add_row(name, default, *[format_value(value)] * has_overrides, limits)
    make_console().print(table)
