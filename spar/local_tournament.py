"""Playing a tournament's fixtures on this machine's cores."""

from collections.abc import Sequence
from dataclasses import replace

from matches.local import LocalMatch, RefereePool
from matches.settings import MatchSettings, RunnableBot
from matches.summary import GameSummary, standings
from ranking.tournaments import Contest, Fixture, FixtureResult, extra_boards
from spar.players import FaultTeller
from spar.progress import progress


def play_out(
    contest: Contest,
    pool: RefereePool,
    terms: MatchSettings,
    players: Sequence[RunnableBot],
    boards: int,
) -> None:
    """Play to the end. Each fixture has deals of its own, which follow from the seed."""
    games: dict[str, list[GameSummary]] = {}
    teller = FaultTeller(to_stderr=True)

    def played(fixture: Fixture) -> int:
        return len(games.get(fixture.key, [])) // contest.format.sides

    def match_of(fixture: Fixture) -> LocalMatch:
        done = played(fixture)
        return LocalMatch(
            replace(terms, seed=f"{terms.seed}/{fixture.key}"),
            [players[seed - 1] for seed in fixture.entrants],
            range(done + 1, done + 1 + (extra_boards(boards, done) if done else boards)),
        )

    with progress("matches", contest.format.matches(contest.size)) as bar:
        while contest.draw() or contest.open():
            fixtures = contest.open()
            for index, summaries in pool.play([match_of(each) for each in fixtures], teller.tell):
                fixture = fixtures[index]
                games.setdefault(fixture.key, []).extend(summaries)
                result = _result_of(games[fixture.key])
                undecided = result.is_tied and contest.is_knockout(fixture.round)
                if not (undecided and extra_boards(boards, played(fixture))):
                    contest.record(fixture.key, result)
                    del games[fixture.key]
                    bar.advance()


def _result_of(games: list[GameSummary]) -> FixtureResult:
    return FixtureResult.from_totals(
        [(s.rank, s.wins, s.points, s.faults) for s in standings(games)], len(games)
    )
