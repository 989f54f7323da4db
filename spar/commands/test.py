"""`spar test`: runs a bot on written positions."""

from collections.abc import Iterable
from contextlib import ExitStack, closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from spar import options
from spar.commands.ask import Debug
from spar.errors import UsageError
from spar.output import escape, print_json

if TYPE_CHECKING:
    from spar.answers import BotAnswer
    from spar.positions.builder import Position


def _refuse_positions(bot: str) -> str:
    from spar.positions.files import SUFFIXES

    # Notepad's bot.py.txt is a bot, and gets its own advice when it is loaded.
    if "".join(Path(bot).suffixes).lower() in SUFFIXES and Path(bot).is_file():
        raise typer.BadParameter(f"{escape(bot)} looks like positions. Give the bot first.")
    return bot


def run(
    bot: Annotated[
        str, typer.Argument(metavar="BOT", help=options.BOT_HELP, callback=_refuse_positions)
    ],
    paths: Annotated[
        list[Path],
        typer.Argument(
            metavar="POSITIONS...",
            exists=True,
            help="A text file of positions, or a folder of *.txt and *.pos files.",
        ),
    ],
    only: Annotated[
        str,
        typer.Option(metavar="TEXT", help="Run only the positions whose name contains this text."),
    ] = "",
    debug: Debug = False,
    entries: options.Entries = None,
    rules: options.RuleSet = None,
    rule_options: options.RuleOptions = None,
    seed: options.Seed = "spar",
    move_ms: options.MoveMs = None,
    bank_ms: options.BankMs = None,
    memory_mb: options.MemoryMb = None,
    start_seconds: options.StartSeconds = None,
    upload_mb: options.UploadMb = None,
    sandbox: options.SandboxName = options.DEFAULT_SANDBOX,
    cores: options.Cores = None,
    as_json: options.Json = False,
) -> None:
    """Test a bot's decisions in positions that you have written.

    To get a position, press "Copy position" in the viewer. --rules and --set apply to positions
    that name no rules. The exit status is 1 if a position fails.
    """
    from spar.answers import ask_all
    from spar.debugger import ask_in_debugger
    from spar.local_bots import prepare_bots
    from spar.positions.builder import read_positions
    from spar.questions import make_question

    settings = options.make_match_settings(
        rules, rule_options, seed, move_ms, bank_ms, memory_mb, start_seconds, upload_mb
    )
    positions = [each for path in paths for each in read_positions(path, settings.rules)]
    positions = [each for each in positions if only.casefold() in each.name.casefold()]
    if not positions:
        raise UsageError(f"No position has {only!r} in its name.")
    if debug and len(positions) > 1:
        raise UsageError("--debug takes one position. Choose it with --only and part of its name.")
    [runnable] = prepare_bots(
        [bot], "none" if debug else sandbox, entries, settings.resource_limits
    )

    questions = [make_question(position.round, settings) for position in positions]
    results = []
    with ExitStack() as stack:
        if debug:
            answers: Iterable[BotAnswer] = [ask_in_debugger(runnable, questions[0])]
        else:
            answers = stack.enter_context(closing(ask_all(runnable, questions, sandbox, cores)))
        for position, answer in zip(positions, answers, strict=True):
            ok = answer.action is not None and position.accepts(answer.action)
            results.append(
                {"name": position.name, "ok": ok, **answer._asdict(), "place": position.place}
            )
            if not as_json:
                _print_result(position, answer, ok)

    passed = sum(result["ok"] is True for result in results)
    if as_json:
        print_json({"positions": results})
    else:
        print(f"{passed:,} passed, {len(results) - passed:,} failed.")
    if passed < len(results):
        raise typer.Exit(1)


def _print_result(position: "Position", answer: "BotAnswer", ok: bool) -> None:
    from spar.answers import format_details

    if answer.fault:
        result = "no action"
    elif answer.action in position.avoided:
        result = f"chose {answer.action}, which it must avoid"
    elif not ok:
        result = f"chose {answer.action}, expected {' or '.join(map(str, position.expected))}"
    elif position.expected or position.avoided:
        result = f"chose {answer.action}"
    else:
        result = f"chose {answer.action} (without `expect` or `avoid`, any legal action passes)"
    print(escape(f"{'ok  ' if ok else 'FAIL'}  {position.name}: {result}"), flush=True)
    if not ok:
        print(f"  At {escape(position.place)}\n{format_details(answer)}", end="", flush=True)
