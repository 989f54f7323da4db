"""Plays the boards of `spar match` or `spar duel`, so that Ctrl-C leaves only whole boards."""

from collections.abc import Callable

from matches.local import GameReport, LocalMatch, RefereePool
from matches.signals import delay_stop_signals
from spar.fault_output import FaultPrinter
from spar.progress import ProgressBar, show_progress


def run_boards(
    match: LocalMatch,
    add_board: Callable[[list[GameReport], ProgressBar], bool | None],
    sandbox: str,
    cores: int | None,
    as_json: bool,
    *,
    use_all_cores: bool = False,
) -> BaseException | None:
    """Save each board's files and give its games to `add_board`, until that returns true.

    If a signal stops the match, return its exception, to be raised once the result is printed.
    """
    fault_printer = FaultPrinter(to_stderr=as_json)
    try:
        with RefereePool(sandbox, cores) as pool:
            boards = pool.boards(match, use_all_cores)
            with show_progress("boards", match.boards[-1], match.boards[0] - 1) as bar:
                for games in boards:
                    with delay_stop_signals():
                        for game in games:
                            game.save_files()
                        is_over = add_board(games, bar)
                    for game in games:
                        fault_printer.print_new_faults(game, match)
                    if is_over:
                        break
    except (KeyboardInterrupt, SystemExit) as interruption:
        return interruption
    return None
