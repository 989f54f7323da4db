"""`spar tune`: searches for better values of a bot's parameters."""

from pathlib import Path
from typing import Annotated

import typer

from spar import options
from spar.errors import UsageError

PLOT_SUFFIXES = (".png", ".svg", ".pdf")
# A search compares at least this many candidates, each on a board against each opponent.
MIN_BOARDS = 4
MIN_DEFAULT_CONFIRM_BOARDS = 20


def run(
    bot: Annotated[
        str,
        typer.Argument(
            metavar="BOT",
            help="A bot whose bot.toml has ranges in [params]. To keep a parameter out of the "
            "search, set it with @name=value.",
        ),
    ],
    against: Annotated[
        list[str] | None,
        typer.Option(
            "--against",
            metavar="BOT",
            help="An opponent. You can repeat this option.  [default: the bot with its defaults]",
        ),
    ] = None,
    boards: Annotated[
        int,
        typer.Option(
            min=MIN_BOARDS,
            max=options.MAX_BOARDS,
            metavar="N",
            help="The most boards that the search may play in all.",
        ),
    ] = 400,
    confirm_boards: Annotated[
        int | None,
        typer.Option(
            min=1,
            max=options.MAX_BOARDS,
            metavar="N",
            help="The number of fresh boards on which the result is compared with the defaults.  "
            f"[default: a fifth of --boards, and at least {MIN_DEFAULT_CONFIRM_BOARDS}]",
        ),
    ] = None,
    resume: Annotated[
        Path | None,
        typer.Option(
            "--resume",
            metavar="FILE",
            dir_okay=False,
            help="Keep the progress in this file. If it exists, continue from it.",
        ),
    ] = None,
    plot: Annotated[
        Path | None,
        typer.Option(
            "--plot",
            metavar="FILE",
            dir_okay=False,
            help="Draw the search in this .png, .svg or .pdf file.",
        ),
    ] = None,
    entries: options.Entries = None,
    rules: options.RuleSet = None,
    rule_options: options.RuleOptions = None,
    seed: options.Seed = None,
    move_ms: options.MoveMs = None,
    bank_ms: options.BankMs = None,
    memory_mb: options.MemoryMb = None,
    start_seconds: options.StartSeconds = None,
    upload_mb: options.UploadMb = None,
    sandbox: options.SandboxName = options.DEFAULT_SANDBOX,
    cores: options.Cores = None,
    as_json: options.Json = False,
) -> None:
    """Search for better values of a bot's parameters.

    The search is for the most points per deal. Its result is then compared with the defaults on
    fresh deals. The bot's files are not changed.
    """
    from matches.local import RefereePool
    from spar.extras import require_extra
    from spar.local_bots import load_bots
    from spar.output import print_json
    from spar.tuning.session import TuningSession

    require_extra("tuning")
    settings = options.make_match_settings(
        rules, rule_options, seed, move_ms, bank_ms, memory_mb, start_seconds, upload_mb
    )
    against = against or []
    if boards < (needed := MIN_BOARDS * len(against)):
        raise UsageError(f"With {len(against)} opponents, --boards must be at least {needed}.")
    if plot and plot.suffix.lower() not in PLOT_SUFFIXES:
        raise UsageError("The name of the --plot file must end in .png, .svg or .pdf.")
    options.create_folder(plot and plot.parent)
    loaded, *opponents = load_bots([bot, *against], sandbox, entries, settings.resource_limits)
    confirm_boards = confirm_boards or max(boards // 5, MIN_DEFAULT_CONFIRM_BOARDS)
    session = TuningSession(settings, loaded, opponents, boards, confirm_boards)
    journal = session.open_journal(resume, is_seed_given=seed is not None)
    with RefereePool(sandbox, cores) as pool:
        outcome = session.run(pool, journal)
    if as_json:
        print_json(outcome.to_json())
    else:
        outcome.print()
    if plot:
        from spar.tuning.plot import save_plot

        save_plot(outcome, plot)
