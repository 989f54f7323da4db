"""`spar gauntlet`: compares bots by their results against fixed opponents."""

import re
from pathlib import Path
from typing import Annotated

import typer

from spar import options

DEFAULT_BOARDS = 50


def run(
    bots: Annotated[list[str], typer.Argument(metavar="BOT...", help=options.BOT_HELP)],
    against: Annotated[
        list[str],
        typer.Option("--against", metavar="BOT", help="An opponent. You can repeat this option."),
    ],
    boards: Annotated[
        int | None,
        typer.Option(
            min=1,
            max=options.MAX_BOARDS,
            metavar="N",
            help="The number of boards that each bot plays against each opponent.  "
            f"[default: {DEFAULT_BOARDS}]",
        ),
    ] = None,
    deals: options.Deals = None,
    replays: options.Replays = None,
    logs: options.Logs = None,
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
    """Rank bots by their points against fixed opponents.

    Every bot plays the same deals against each opponent. Replays and logs go into a folder for
    each bot and opponent.
    """
    from dataclasses import replace
    from itertools import product

    from matches.local import GameReport, LocalMatch, RefereePool
    from spar.fault_output import FaultPrinter
    from spar.gauntlet import PairingResult, make_batches, play_batches
    from spar.gauntlet_report import GauntletReport
    from spar.local_bots import prepare_bots
    from spar.older_replays import warn_of_older_replays
    from spar.output import escape, print_json
    from spar.progress import show_progress

    settings = options.make_match_settings(
        rules, rule_options, seed, move_ms, bank_ms, memory_mb, start_seconds, upload_mb, deals
    )
    boards = options.count_boards(boards, DEFAULT_BOARDS, settings)
    # A bot that is also an opponent keeps one name, unless --entry may give it two programs.
    texts = [*bots, *(bot for bot in against if entries or bot not in bots)]
    prepared = prepare_bots(texts, sandbox, entries, settings.resource_limits)
    candidates, others = prepared[: len(bots)], iter(prepared[len(bots) :])
    opponents = [
        next(others) if entries or bot not in bots else candidates[bots.index(bot)]
        for bot in against
    ]
    pairings, batches = [], []
    pairs = product(candidates, enumerate(opponents))
    for number, (candidate, (column, opponent)) in enumerate(pairs, 1):
        name = f"{number}-{candidate.name[:40]}-vs-{opponent.name[:40]}"
        replay_folder, log_folder = (_create_subfolder(each, name) for each in (replays, logs))
        for batch in make_batches(settings, candidate, opponent, boards):
            pairings.append((candidate.name, column))
            batches.append(replace(batch, replays=replay_folder, logs=log_folder))
    fault_printer = FaultPrinter(to_stderr=as_json)

    def on_game(report: GameReport, match: LocalMatch) -> None:
        fault_printer.print_new_faults(report, match)
        bar.advance(escape(f"{match.players[0].name} against {match.players[1].name}"))

    games = len(candidates) * len(opponents) * boards * len(settings.rules.sides)
    with RefereePool(sandbox, cores) as pool, show_progress("", games) as bar:
        played = dict(play_batches(pool, batches, on_game))
    results = {bot.name: [PairingResult() for _ in opponents] for bot in candidates}
    for index, (name, column) in enumerate(pairings):
        results[name][column] += played[index]
    report = GauntletReport(settings, [bot.name for bot in opponents], results)
    if as_json:
        print_json(report.to_json())
    else:
        report.print()
    for folder in dict.fromkeys(batch.replays for batch in batches):
        warn_of_older_replays(folder, boards, len(settings.rules.sides))


def _create_subfolder(parent: Path | None, name: str) -> Path | None:
    return options.create_folder(parent and parent / re.sub(r"[^\w@=,-]", "_", name))
