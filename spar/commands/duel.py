"""`spar duel`: plays until it is clear which of two bots is stronger."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Annotated, Any

import typer

from spar import options
from spar.output import escape, make_console, print_json
from spar.progress import show_progress

if TYPE_CHECKING:
    from matches.summary import BoardResult, GameSummary
    from ranking.sequential import Duel

# Short batches of boards give an early answer, and long ones start fewer processes.
MIN_BATCH_BOARDS, MAX_BATCH_BOARDS = 3, 30


def run(
    new: Annotated[str, typer.Argument(metavar="NEW", help=f"The bot to test. {options.BOT_HELP}")],
    old: Annotated[str, typer.Argument(metavar="OLD", help="The bot to compare it with.")],
    max_boards: Annotated[
        int,
        typer.Option(
            min=1,
            max=options.MAX_BOARDS,
            metavar="N",
            help="Stop after this many boards, even if the result is not clear.",
        ),
    ] = 2000,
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
    """Play until it is clear which of two bots is stronger.

    The result is the Elo difference between NEW and OLD, with a 95% interval. The interval is
    valid whenever the duel stops, so you can press Ctrl-C at any time. If the rules have more than
    two sides, OLD plays all the other sides.
    """
    from matches.local import LocalMatch, RefereePool
    from ranking.sequential import Duel
    from spar.fault_output import FaultPrinter
    from spar.local_bots import prepare_bots

    settings = options.make_match_settings(
        rules, rule_options, seed, move_ms, bank_ms, memory_mb, start_seconds, upload_mb
    )
    tables = len(settings.rules.sides)
    new_bot, old_bot = prepare_bots([new, old], sandbox, entries, settings.resource_limits)
    lineup = [new_bot, *[old_bot] * (tables - 1)]
    folders = options.create_folder(replays), options.create_folder(logs)
    matches = [
        LocalMatch(settings, lineup, batch, *folders) for batch in _split_into_batches(max_boards)
    ]
    names = escape(new_bot.name), escape(old_bot.name)
    duel, faults, fault_printer = Duel(), [0, 0], FaultPrinter(to_stderr=as_json)

    def play_games(pool: RefereePool) -> Iterator["GameSummary"]:
        for report in pool.games(matches):
            fault_printer.print_new_faults(report, matches[report.match])
            yield report.summary

    was_interrupted = False
    try:
        with (
            RefereePool(sandbox, cores) as pool,
            show_progress("boards at most", max_boards) as bar,
        ):
            for board, played in _group_by_board(play_games(pool), tables):
                duel.add(board.ranks, board.points)
                for bot, _ in (fault for game in played for fault in game.faults):
                    faults[min(bot, 1)] += 1
                if duel.is_conclusive:
                    break
                if bar.is_visible:
                    bar.advance(footer="\n".join(duel.describe(*names)))
    except KeyboardInterrupt:
        was_interrupted = True

    if as_json:
        bots = [new_bot.name, old_bot.name]
        print_json(
            _make_json_figures(duel) | {"bots": bots, "faults": faults, "seed": settings.seed}
        )
    else:
        _print_result(duel, names, faults, reached_limit=duel.boards == max_boards)
    if was_interrupted:
        raise KeyboardInterrupt


def _split_into_batches(boards: int) -> Iterator[range]:
    first = 1
    while first <= boards:
        size = min(max(first // 3, MIN_BATCH_BOARDS), MAX_BATCH_BOARDS)
        yield range(first, min(first + size, boards + 1))
        first += size


def _group_by_board(
    games: Iterable["GameSummary"], tables: int
) -> Iterator[tuple["BoardResult", list["GameSummary"]]]:
    """Yield complete boards in order. Short games finish first, which would bias the sample."""
    from matches.summary import board_results

    waiting: dict[int, list[GameSummary]] = {}
    board = 1
    for game in games:
        waiting.setdefault(game.board, []).append(game)
        while len(waiting.get(board, ())) == tables:
            played = waiting.pop(board)
            yield board_results(played)[0], played
            board += 1


def _make_json_figures(duel: "Duel") -> dict[str, Any]:
    figures: dict[str, Any] = {"verdict": duel.verdict, "games": duel.games, "boards": duel.boards}
    for name, estimate in (("elo", duel.elo), ("points", duel.points)):
        values = [round(value, 2) for value in estimate] if estimate else [None] * 3
        figures.update(zip((name, f"{name}_low", f"{name}_high"), values, strict=True))
    return figures


def _print_result(
    duel: "Duel", names: tuple[str, str], faults: list[int], reached_limit: bool
) -> None:
    from matches.wording import pluralise

    conclusion, *figures = duel.describe(*names)
    colour = {"stronger": "green", "weaker": "red", "undecided": "yellow"}[duel.verdict]
    make_console().print(conclusion, style=f"bold {colour}")
    for sentence in figures:
        print(sentence)
    for name, count in zip(names, faults, strict=True):
        if count:
            print(f"{name} made {pluralise(count, 'fault')}. A fault loses the game.")
    if reached_limit and not duel.is_conclusive:
        limit = pluralise(duel.boards, "board")
        print(f"The duel reached its limit of {limit}. To play more, raise --max-boards.")
