"""Plays a tournament's fixtures on this machine's cores."""

from collections.abc import Sequence
from dataclasses import replace

from matches.local import LocalMatch, RefereePool
from matches.settings import MatchSettings, RunnableBot
from matches.summary import GameSummary, standings
from ranking.tournaments import Contest, Fixture, FixtureResult, extra_boards
from spar.fault_output import FaultPrinter
from spar.progress import show_progress


def play_tournament(
    contest: Contest,
    pool: RefereePool,
    settings: MatchSettings,
    bots: Sequence[RunnableBot],
    boards: int,
) -> None:
    """Play every fixture. Each has its own deals, which are derived from the seed."""
    games: dict[str, list[GameSummary]] = {}
    fault_printer = FaultPrinter(to_stderr=True)

    def count_boards(fixture: Fixture) -> int:
        return len(games.get(fixture.key, [])) // contest.format.sides

    def make_match(fixture: Fixture) -> LocalMatch:
        boards_done = count_boards(fixture)
        return LocalMatch(
            replace(settings, seed=f"{settings.seed}/{fixture.key}"),
            [bots[seed - 1] for seed in fixture.entrants],
            range(
                boards_done + 1,
                boards_done + 1 + (extra_boards(boards, boards_done) if boards_done else boards),
            ),
        )

    with show_progress("matches", contest.format.matches(contest.size)) as bar:
        while contest.draw() or contest.open():
            fixtures = contest.open()
            for index, summaries in pool.play(
                [make_match(each) for each in fixtures], fault_printer.print_new_faults
            ):
                fixture = fixtures[index]
                games.setdefault(fixture.key, []).extend(summaries)
                result = _make_result(games[fixture.key])
                is_undecided = result.is_tied and contest.is_knockout(fixture.round)
                if not (is_undecided and extra_boards(boards, count_boards(fixture))):
                    contest.record(fixture.key, result)
                    del games[fixture.key]
                    bar.advance()


def _make_result(games: list[GameSummary]) -> FixtureResult:
    return FixtureResult.from_totals(
        [(s.rank, s.wins, s.points, s.faults) for s in standings(games)], len(games)
    )
