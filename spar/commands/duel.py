"""`spar duel`: plays until it is clear which of two bots is stronger."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from spar import options
from spar.errors import UsageError
from spar.given_option import get_if_given
from spar.output import escape, make_console, print_json

if TYPE_CHECKING:
    from matches.local import GameReport
    from ranking.sequential import Duel
    from spar.duel_file import DuelState
    from spar.progress import ProgressBar

DEFAULT_MAX_BOARDS = 2000
MAX_MARGIN = 1000


def run(
    context: typer.Context,
    new: Annotated[str, typer.Argument(metavar="NEW", help=f"The bot to test. {options.BOT_HELP}")],
    old: Annotated[str, typer.Argument(metavar="OLD", help="The bot to compare it with.")],
    by: Annotated[
        Literal["wins", "points"],
        typer.Option(
            metavar="MEASURE",
            help="What the verdict rests on: wins, or points, which usually needs fewer games.",
        ),
    ] = "wins",
    no_worse_than: Annotated[
        float | None,
        typer.Option(
            metavar="-X",
            help="Test only that NEW is at most X weaker: X Elo, or X points per deal with "
            "--by points. The exit status is 1 unless that is shown.",
        ),
    ] = None,
    resume: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            dir_okay=False,
            help="Save the duel in this file after every board. If it exists, continue that duel.",
        ),
    ] = None,
    max_boards: Annotated[
        int,
        typer.Option(
            min=1,
            max=options.MAX_BOARDS,
            metavar="N",
            help="Stop after this many boards, even if the result is not clear. With --deals, "
            "the default is the whole file.",
        ),
    ] = DEFAULT_MAX_BOARDS,
    replays: options.Replays = None,
    logs: options.Logs = None,
    entries: options.Entries = None,
    rules: options.RuleSet = None,
    rule_options: options.RuleOptions = None,
    seed: options.Seed = None,
    deals: options.Deals = None,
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

    The result is the difference between NEW and OLD in Elo and in points per deal, with 95%
    intervals. They are valid whenever the duel stops, so you can press Ctrl-C at any time. If the
    rules have more than two sides, OLD plays all the other sides.
    """
    from matches.local import LocalMatch
    from matches.summary import board_results
    from ranking.sequential import Duel
    from spar import duel_file
    from spar.board_loop import run_boards
    from spar.local_bots import load_bots
    from spar.older_replays import warn_of_older_replays
    from spar.resume import check_outside_bots, check_same_conditions
    from spar.scoreboard import print_seed_hint
    from spar.stats_table import add_stats

    margin = _check_margin(no_worse_than)
    saved = duel_file.read_state(resume) if resume else None
    if saved and seed is None:
        seed = saved.seed
    settings = options.make_match_settings(
        rules, rule_options, seed, move_ms, bank_ms, memory_mb, start_seconds, upload_mb, deals
    )
    max_boards = options.count_boards(get_if_given(context, "max_boards"), max_boards, settings)
    new_bot, old_bot = load_bots([new, old], sandbox, entries, settings.resource_limits)
    duel = Duel.for_rules(settings.rules, by, margin)
    state = duel_file.make_state(duel, settings, new_bot, old_bot)
    if resume:
        for option, path in {"--resume": resume, "--replays": replays, "--logs": logs}.items():
            check_outside_bots(path, option, [new_bot, old_bot])
    if resume and saved:
        check_same_conditions(saved.conditions, state.conditions, resume)
        state, duel = saved, saved.duel
        make_console(stderr=True).print(f"Resuming after board {duel.boards:,}.")
    elif resume:
        options.create_folder(resume.parent)
        duel_file.write_state(state, resume)
    lineup = [new_bot.runnable, *[old_bot.runnable] * (len(settings.rules.sides) - 1)]
    names = [bot.name for bot in lineup]
    folders = options.create_folder(replays), options.create_folder(logs)
    match = LocalMatch(settings, lineup, range(duel.boards + 1, max_boards + 1), *folders)

    def add_board(games: list["GameReport"], bar: "ProgressBar") -> bool:
        [board] = board_results(game.summary for game in games)
        duel.add(board.ranks, board.points, board.faulted)
        state.stats = add_stats(state.stats, games)
        if resume:
            duel_file.write_state(state, resume)
        bar.advance("boards at most")
        bar.set_footer(lambda: "\n".join(duel.describe(*map(escape, names[:2]))))
        return duel.is_conclusive

    interruption = None
    if match.boards and not duel.is_conclusive:
        interruption = run_boards(match, add_board, sandbox, cores, as_json, use_all_cores=True)
    if as_json:
        print_json(_make_json_report(state, names))
    else:
        _print_result(state, names)
        if not duel.is_conclusive:
            _print_how_to_go_on(duel, max_boards, len(settings.given_boards), resume)
        print_seed_hint(settings)
    warn_of_older_replays(replays, duel.boards, len(lineup))
    if interruption:
        raise interruption
    if margin and not duel.is_no_worse:
        raise typer.Exit(1)


def _check_margin(no_worse_than: float | None) -> float | None:
    if no_worse_than is None:
        return None
    if not 0 < abs(no_worse_than) <= MAX_MARGIN:
        raise UsageError(
            f"--no-worse-than needs the loss that you accept, above 0 and at most {MAX_MARGIN}. "
            "Try -20 for Elo, or -2 with --by points."
        )
    return abs(no_worse_than)


def _count_faults(state: "DuelState") -> list[int]:
    """Return the number of NEW's faults and of OLD's."""
    new, *old = (sum(stats.faults.values()) for stats in state.stats)
    return [new, sum(old)]


def _make_json_report(state: "DuelState", names: list[str]) -> dict[str, Any]:
    from msgspec.structs import asdict

    from spar.scoreboard import make_json_estimate

    duel = state.duel
    return {
        "verdict": duel.verdict,
        "games": duel.games,
        "boards": duel.boards,
        **make_json_estimate("elo", duel.elo, 2),
        **make_json_estimate("points", duel.points, 2),
        "bots": names[:2],
        "faults": _count_faults(state),
        "seed": state.seed,
        "by": duel.by,
        "no_worse_than": -duel.margin if duel.margin else None,
        "passed": duel.is_no_worse if duel.margin else None,
        "stats": [asdict(stats) for stats in state.stats],
    }


def _print_result(state: "DuelState", names: list[str]) -> None:
    from matches.wording import pluralise
    from ranking.sequential import FAULT_LEAD
    from spar.stats_table import make_stats_table

    duel, out = state.duel, make_console()
    new, old = map(escape, names[:2])
    conclusion, *figures = duel.describe(new, old)
    colour = {"stronger": "green", "weaker": "red", "undecided": "yellow"}[duel.verdict]
    out.print(conclusion, style=f"bold {'green' if duel.is_no_worse else colour}")
    for sentence in figures:
        print(sentence)
    if duel.boards:
        out.print("", make_stats_table(names, state.stats), "")
    cost = f", and its board counts as −{FAULT_LEAD:.0f} points" if duel.by == "points" else ""
    for name, count in zip((new, old), _count_faults(state), strict=True):
        if count:
            print(f"{name} made {pluralise(count, 'fault')}. A fault loses the game{cost}.")
    if duel.margin:
        print(f"The non-regression test {'passed' if duel.is_no_worse else 'did not pass'}.")


def _print_how_to_go_on(
    duel: "Duel", max_boards: int, given_boards: int, resume: Path | None
) -> None:
    from matches.wording import pluralise

    if 0 < given_boards == duel.boards:
        print("All the deals in the file were played.")
    elif duel.boards >= max_boards:
        limit = pluralise(max_boards, "board")
        print(f"The duel reached its limit of {limit}. To play more, raise --max-boards.")
    elif resume:
        print("To continue the duel, run the same command again.")
    else:
        print("To be able to continue a duel after stopping it, start it with --resume FILE.")
    if duel.by == "wins":
        print("A duel with --by points usually needs fewer games.")
