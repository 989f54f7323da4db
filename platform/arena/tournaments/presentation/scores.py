"""Entries' scores, arranged for a gauntlet's tables and for CSV files."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from arena.tournaments.models import Entry, Opponent, Tournament
from arena.tournaments.services import store
from ranking.gauntlet_score import GauntletScore
from ranking.sequential import Estimate
from ranking.tournaments import EntrantStanding
from ranking.tournaments.gauntlet import EntrantScores, Gauntlet

MATCH_HEADER = ["Points", "Tie-break", "Won", "Drawn", "Lost", "Byes"]
MATCH_HEADER += ["Games", "Games won", "Margin", "Faults"]


@dataclass(frozen=True)
class OpponentScore:
    opponent: Opponent
    score: GauntletScore | None
    # These are set only for practice.
    match_id: int | None = None
    is_playing: bool = False
    faults: int = 0

    @property
    def passed(self) -> bool | None:
        pass_mark = self.opponent.pass_mark
        return None if pass_mark is None or self.score is None else self.score.passes(pass_mark)


@dataclass(frozen=True)
class Scorecard:
    """One version's results in a gauntlet."""

    total: GauntletScore | None
    opponents: list[OpponentScore]

    @classmethod
    def from_scores(cls, opponents: Sequence[Opponent], scores: EntrantScores) -> "Scorecard":
        return cls(scores.total, list(map(OpponentScore, opponents, scores.by_opponent)))

    @property
    def is_complete(self) -> bool:
        return all(each.score for each in self.opponents)

    @property
    def overall(self) -> GauntletScore | None:
        """The total, once it is complete. One over some opponents would be taken for the mark."""
        return self.total if self.is_complete else None

    @property
    def passed(self) -> bool | None:
        """Whether it reaches every pass mark. None if there is none, or that is not known yet."""
        verdicts = [each.passed for each in self.opponents if each.opponent.pass_mark is not None]
        if False in verdicts:
            return False
        return True if verdicts and all(verdicts) else None


class ScoreTable(NamedTuple):
    header: list[str]
    # By entry id. Every row is as long as the header.
    rows: dict[int, list[object]]


class EntryResult(NamedTuple):
    # None for a bot that was disqualified, or that has played none of a gauntlet's opponents.
    rank: int | None
    standing: EntrantStanding
    card: Scorecard | None


def get_entry_results(tournament: Tournament) -> dict[int, EntryResult]:
    """Return the seeded entries' results by id. They may be held back, so are for organisers."""
    if not tournament.size:
        return {}
    contest = store.load_contest(tournament)
    scores = contest.scores() if isinstance(contest, Gauntlet) else []
    standings = contest.rank(scores) if isinstance(contest, Gauntlet) else contest.standings()
    by_seed = {standing.entrant: standing for standing in standings}
    results = {}
    for pk, seed, state in tournament.entries.values_list("pk", "seed", "state"):
        if standing := by_seed.get(seed or 0):
            card = get_scorecard(tournament, scores, seed)
            is_ranked = state != Entry.State.DISQUALIFIED and (card is None or card.total)
            results[pk] = EntryResult(standing.rank if is_ranked else None, standing, card)
    return results


def get_score_table(tournament: Tournament) -> ScoreTable:
    """Return `get_entry_results` as cells, with an empty row for every other entry."""
    header, results = ["Rank", *get_score_header(tournament)], get_entry_results(tournament)
    rows: dict[int, list[object]] = {}
    for pk, deal_set in tournament.entries.values_list("pk", "deal_set"):
        if result := results.get(pk):
            rows[pk] = [result.rank, *get_score_cells(result.standing, result.card, deal_set)]
        else:
            rows[pk] = [None] * len(header)
    return ScoreTable(header, rows)


def get_scorecard(
    tournament: Tournament, scores: Sequence[EntrantScores], seed: int | None
) -> Scorecard | None:
    """Return the scorecard of this seed, or None if `scores` has none, as in other formats."""
    if not seed or seed > len(scores):
        return None
    return Scorecard.from_scores(tournament.opponents, scores[seed - 1])


def get_score_header(tournament: Tournament) -> list[str]:
    """Return the headings of `get_score_cells`."""
    if not tournament.is_gauntlet:
        return MATCH_HEADER
    header = _get_headings("")
    for name in tournament.opponent_names:
        header += _get_headings(f" against {name}")
    return [*header, "Games", "Games won", "Faults", "Deals"]


def get_score_cells(
    standing: EntrantStanding, card: Scorecard | None, deal_set: int
) -> list[object]:
    if card is None:
        points = (standing.points, standing.tie_break)
        return [
            *(int(value) if value % 1 == 0 else value for value in points),
            *(standing.won, standing.drawn, standing.lost, standing.byes),
            *(standing.games, standing.games_won, round(standing.margin), standing.faults),
        ]
    cells = _get_cells(card.overall, card.passed)
    for each in card.opponents:
        cells += _get_cells(each.score, each.passed)
    deals = card.total and ("other" if deal_set else "common")
    return [*cells, standing.games, standing.games_won, standing.faults, deals]


def _get_headings(suffix: str) -> list[str]:
    names = (f"Win share{suffix} (%)", f"Points per deal{suffix}")
    return [*(name + end for name in names for end in ("", " low", " high")), f"Passed{suffix}"]


def _get_cells(score: GauntletScore | None, passed: bool | None) -> list[object]:
    def get_numbers(estimate: Estimate | None, scale: int) -> list[object]:
        return [round(scale * value, 2) for value in estimate] if estimate else [None] * 3

    return [
        *get_numbers(score.win_share if score else None, 100),
        *get_numbers(score.points if score else None, 1),
        {True: "yes", False: "no", None: None}[passed],
    ]
