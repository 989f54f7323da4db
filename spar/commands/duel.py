"""`spar duel`: play until it is clear which of two bots is stronger."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Annotated, Any

import typer

from matches.wording import pluralise
from spar import options
from spar.output import console, plain, print_json
from spar.progress import progress

if TYPE_CHECKING:
    from matches.summary import BoardResult, GameSummary
    from ranking.sequential import Duel

# Short batches of boards give an early answer, and long ones start fewer processes.
SHORTEST_BATCH, LONGEST_BATCH = 3, 30


def run(
    new: Annotated[str, typer.Argument(metavar="NEW", show_default=False)],
    old: Annotated[str, typer.Argument(metavar="OLD", show_default=False)],
    max_boards: Annotated[
        int,
        typer.Option(
            min=1, max=options.MOST_BOARDS, metavar="N", help="Give up after this many boards."
        ),
    ] = 2000,
    replays: options.Replays = None,
    logs: options.Logs = None,
    rules: options.RuleSet = None,
    rule_options: options.RuleOptions = None,
    seed: options.Seed = None,
    move_ms: options.MoveMs = None,
    bank_ms: options.BankMs = None,
    sandbox: options.SandboxName = "bubblewrap",
    cores: options.Cores = None,
    as_json: options.Json = False,
) -> None:
    """Play until it is clear whether NEW is stronger than OLD.

    With more than two sides, OLD fills the other seats. The intervals hold whenever the duel
    stops, so Ctrl-C gives a sound answer too.
    """
    from matches.local import LocalMatch, RefereePool
    from ranking.sequential import Duel
    from spar.players import FaultTeller, prepare_players

    terms = options.terms_from(rules, rule_options, seed, move_ms, bank_ms)
    tables = len(terms.rules.sides)
    challenger, holder = prepare_players([new, old], sandbox)
    players = [challenger, *[holder] * (tables - 1)]
    folders = options.made(replays), options.made(logs)
    matches = [LocalMatch(terms, players, batch, *folders) for batch in _batches(max_boards)]
    names = plain(challenger.name), plain(holder.name)
    duel, faults, teller = Duel(), [0, 0], FaultTeller(to_stderr=as_json)

    def games(pool: RefereePool) -> Iterator["GameSummary"]:
        for report in pool.games(matches):
            teller.tell(report, matches[report.match])
            yield report.summary

    interrupted = False
    try:
        with RefereePool(sandbox, cores) as pool, progress("boards at most", max_boards) as bar:
            for board, played in _boards_in_order(games(pool), tables):
                duel.add(board.ranks, board.points)
                for bot, _ in (fault for game in played for fault in game.faults):
                    faults[min(bot, 1)] += 1
                if duel.is_conclusive:
                    break
                if bar.is_drawn:
                    bar.advance(below="\n".join(duel.describe(*names)))
    except KeyboardInterrupt:
        interrupted = True

    if as_json:
        bots = [challenger.name, holder.name]
        print_json(_figures(duel) | {"bots": bots, "faults": faults, "seed": terms.seed})
    else:
        _print_answer(duel, names, faults, capped=duel.boards == max_boards)
    if interrupted:
        raise KeyboardInterrupt


def _batches(boards: int) -> Iterator[range]:
    first = 1
    while first <= boards:
        size = min(max(first // 3, SHORTEST_BATCH), LONGEST_BATCH)
        yield range(first, min(first + size, boards + 1))
        first += size


def _boards_in_order(
    games: Iterable["GameSummary"], tables: int
) -> Iterator[tuple["BoardResult", list["GameSummary"]]]:
    """Short games end first, and they are no fair sample."""
    from matches.summary import board_results

    waiting: dict[int, list[GameSummary]] = {}
    board = 1
    for game in games:
        waiting.setdefault(game.board, []).append(game)
        while len(waiting.get(board, ())) == tables:
            played = waiting.pop(board)
            yield board_results(played)[0], played
            board += 1


def _figures(duel: "Duel") -> dict[str, Any]:
    figures: dict[str, Any] = {"verdict": duel.verdict, "games": duel.games, "boards": duel.boards}
    for name, estimate in (("elo", duel.elo), ("points", duel.points)):
        values = [round(value, 2) for value in estimate] if estimate else [None] * 3
        figures.update(zip((name, f"{name}_low", f"{name}_high"), values, strict=True))
    return figures


def _print_answer(duel: "Duel", names: tuple[str, str], faults: list[int], capped: bool) -> None:
    conclusion, *figures = duel.describe(*names)
    colour = {"stronger": "green", "weaker": "red", "undecided": "yellow"}[duel.verdict]
    console().print(conclusion, style=f"bold {colour}")
    for sentence in figures:
        print(sentence)
    for name, count in zip(names, faults, strict=True):
        if count:
            print(f"{name} made {pluralise(count, 'fault')}, and a fault loses the game.")
    if capped and not duel.is_conclusive:
        print(f"It stopped at {pluralise(duel.boards, 'board')}. Raise --max-boards to learn more.")
