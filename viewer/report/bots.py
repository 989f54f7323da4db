"""Adds up each bot's games."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from statistics import fmean
from typing import NamedTuple

from ranking.gauntlet_score import estimate_points
from ranking.sequential import Estimate
from spades import ScoreLine
from viewer.report.causes import Causes, split_by_cause
from viewer.report.games import Board, Bot, Deal, FaultPlace, ScoredGame


@dataclass
class SideCounts:
    """Totals over the deals of one or more sides."""

    deals: int = 0
    tricks: int = 0
    contracts: int = 0
    sets: int = 0
    bags: int = 0
    nils: int = 0
    nils_made: int = 0

    def add(self, line: ScoreLine) -> None:
        self.deals += 1
        self.tricks += line.tricks
        self.contracts += line.contract > 0
        self.sets += not line.made
        self.bags += line.new_bags
        self.nils += len(line.nils)
        self.nils_made += sum(nil.made for nil in line.nils)


class CauseComparison(NamedTuple):
    """One cause's points per deal, for a bot's side and for the other sides."""

    own: float
    others: float
    lead: Estimate


@dataclass
class BidResults:
    """What happened after one bid."""

    bid: int
    tricks: Counter[int] = field(default_factory=Counter)  # How often each number was taken.
    failed: int = 0  # How often the side was set, or the nil failed.

    @property
    def count(self) -> int:
        return self.tricks.total()

    @property
    def mean_tricks(self) -> float:
        return sum(tricks * count for tricks, count in self.tricks.items()) / self.count


@dataclass
class BotReport:
    bot: Bot
    games: int = 0
    wins: int = 0
    faults: Counter[str] = field(default_factory=Counter)
    first_fault: tuple[ScoredGame, FaultPlace] | None = None
    own: SideCounts = field(default_factory=SideCounts)
    others: SideCounts = field(default_factory=SideCounts)
    bids: dict[int, BidResults] = field(default_factory=dict)
    # For each board with no fault, the mean points per deal of its own side and of the others.
    boards: list[tuple[Causes, Causes]] = field(default_factory=list)
    partial_boards: int = 0  # Those of `boards` of which a table is missing.

    @cached_property
    def causes(self) -> dict[str, CauseComparison]:
        """Compare each cause, and last their `total`. It is empty if every board had a fault."""
        comparisons = {}
        for name in (*Causes._fields, "total") if self.boards else ():
            own, others = (
                [sum(each) if name == "total" else getattr(each, name) for each in sides]
                for sides in zip(*self.boards, strict=True)
            )
            leads = [mine - theirs for mine, theirs in zip(own, others, strict=True)]
            comparisons[name] = CauseComparison(fmean(own), fmean(others), estimate_points(leads))
        return comparisons

    @property
    def sorted_bids(self) -> list[BidResults]:
        return [self.bids[bid] for bid in sorted(self.bids)]

    def add_game(self, game: ScoredGame, index: int) -> None:
        side = game.side_of(index)
        seats = [seat for seat, seated in enumerate(game.seating) if seated == index]
        self.games += 1
        self.wins += game.ranks[side] == 1 and game.ranks.count(1) == 1
        for fault in game.faults:
            if fault.seat in seats:
                self.faults[fault.kind] += 1
                self.first_fault = self.first_fault or (game, fault)
        for deal in game.deals:
            for each_side, line in enumerate(deal.lines):
                (self.own if each_side == side else self.others).add(line)
            for seat in seats:
                self._add_bid(deal, seat, deal.lines[side])

    def _add_bid(self, deal: Deal, seat: int, line: ScoreLine) -> None:
        if (bid := deal.result.bids[seat]) is None:
            return
        is_joint_bid = bid > 0 and self.bot.rules.team_bidding
        tricks = line.counted if is_joint_bid else deal.result.tricks[seat]
        results = self.bids.get(bid) or self.bids.setdefault(bid, BidResults(bid))
        results.tricks[tricks] += 1
        results.failed += not line.made if bid else tricks > 0


def report_bots(boards: Iterable[Board]) -> list[BotReport]:
    """Return a report on each bot. Those with the most games come first."""
    reports: dict[Bot, BotReport] = {}
    for board in boards:
        indexes: defaultdict[Bot, list[int]] = defaultdict(list)
        for index in sorted(set(board[0].seating)):
            indexes[board[0].get_bot(index)].append(index)
        for bot, own_indexes in indexes.items():
            report = reports.setdefault(bot, BotReport(bot))
            for game in board:
                for index in own_indexes:
                    report.add_game(game, index)
            if count_shared_deals(board) and not any(game.faults for game in board):
                report.boards.append(_average_board(board, own_indexes))
                report.partial_boards += len(board) < len(bot.rules.sides)
    return sorted(reports.values(), key=lambda report: -report.games)


def count_shared_deals(board: Board) -> int:
    """Count the deals that every table played. Only on those does the luck of the cards cancel."""
    return min(len(game.deals) for game in board)


def _average_board(board: Board, indexes: list[int]) -> tuple[Causes, Causes]:
    own: list[Causes] = []
    others: list[Causes] = []
    for game in board:
        for own_side in map(game.side_of, indexes):
            for deal in game.deals[: count_shared_deals(board)]:
                for side, line in enumerate(deal.lines):
                    (own if side == own_side else others).append(split_by_cause(line))
    return _average(own), _average(others)


def _average(deals: list[Causes]) -> Causes:
    return Causes(*map(fmean, zip(*deals, strict=True)))
