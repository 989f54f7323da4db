"""Finds the deals on which each bot lost most."""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from spades import ScoreLine
from viewer.report.bots import count_shared_deals
from viewer.report.causes import Causes, split_by_cause
from viewer.report.games import Board, Bot, ScoredGame


class Holding(NamedTuple):
    """What a bot scored with one side's cards, and what its rival scored with them."""

    side: int
    game: ScoredGame
    line: ScoreLine
    other_game: ScoredGame | None
    other_line: ScoreLine | None

    @property
    def lead(self) -> Causes:
        """The lead over the rival. Without one, it is what sets, bags and failed nils cost."""
        own = split_by_cause(self.line)
        if self.other_line is None:
            return own._replace(tricks=0, nils=sum(min(nil.points, 0) for nil in self.line.nils))
        return Causes(*(a - b for a, b in zip(own, split_by_cause(self.other_line), strict=True)))


class WorstDeal(NamedTuple):
    bot: Bot
    rival: Bot | None  # The deal's best bot, or None if a table is missing.
    round: int
    holdings: list[Holding]  # The worst is first.

    @property
    def loss(self) -> int:
        return -round(sum(sum(holding.lead) for holding in self.holdings))

    @property
    def cause(self) -> str:
        """The cause that lost most."""
        leads = [holding.lead for holding in self.holdings]
        return min(Causes._fields, key=lambda name: sum(getattr(lead, name) for lead in leads))


def find_worst_deals(boards: Iterable[Board], count: int) -> dict[Bot, list[WorstDeal]]:
    """Return up to `count` deals for each bot, the worst first."""
    kept: defaultdict[Bot, list[tuple[int, int, WorstDeal]]] = defaultdict(list)
    for order, deal in enumerate(deal for board in boards for deal in _list_deals(board)):
        if (loss := deal.loss) > 0:
            heapq.heappush(heap := kept[deal.bot], (loss, -order, deal))
            if len(heap) > count:
                heapq.heappop(heap)
    return {bot: [deal for *_, deal in sorted(heap, reverse=True)] for bot, heap in kept.items()}


def _list_deals(board: Board) -> Iterator[WorstDeal]:
    indexes = sorted(set(board[0].seating))
    if len(board) < len(board[0].rules.sides):
        for game in board:
            for number, deal in enumerate(game.deals, 1):
                for index in indexes:
                    side = game.side_of(index)
                    holding = Holding(side, game, deal.lines[side], None, None)
                    yield WorstDeal(game.get_bot(index), None, number, [holding])
        return
    for number in range(1, count_shared_deals(board) + 1):
        totals = {i: sum(_get_line(game, number, i).worth for game in board) for i in indexes}
        best = max(totals, key=totals.__getitem__)
        for index in indexes:
            if totals[index] < totals[best]:
                holdings = list(_compare_holdings(board, number, index, best))
                holdings.sort(key=lambda holding: sum(holding.lead))
                yield WorstDeal(board[0].get_bot(index), board[0].get_bot(best), number, holdings)


def _compare_holdings(board: Board, number: int, index: int, best: int) -> Iterator[Holding]:
    for game in board:
        side = game.side_of(index)
        for other in board:
            if other.side_of(best) == side:
                own_line, best_line = _get_line(game, number, index), _get_line(other, number, best)
                yield Holding(side, game, own_line, other, best_line)


def _get_line(game: ScoredGame, number: int, index: int) -> ScoreLine:
    return game.deals[number - 1].lines[game.side_of(index)]
