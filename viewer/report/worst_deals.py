"""Finds the deals on which each bot lost most."""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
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
    lead: Causes  # The sum over the holdings.

    @property
    def loss(self) -> int:
        return -round(sum(self.lead))

    @property
    def cause(self) -> str:
        """The cause that lost most."""
        return Causes._fields[self.lead.index(min(self.lead))]


def find_worst_deals(
    boards: Iterable[Board], count: int, causes: Mapping[Bot, str]
) -> tuple[dict[Bot, list[WorstDeal]], dict[Bot, WorstDeal]]:
    """Return each bot's `count` worst deals, and its deal that lost most by its given cause."""
    kept: defaultdict[Bot, list[tuple[int, int, WorstDeal]]] = defaultdict(list)
    examples: dict[Bot, WorstDeal] = {}
    for order, deal in enumerate(deal for board in boards for deal in _list_deals(board)):
        if deal.loss <= 0:
            continue
        heapq.heappush(heap := kept[deal.bot], (deal.loss, -order, deal))
        if len(heap) > count:
            heapq.heappop(heap)
        if deal.cause == causes.get(deal.bot):
            example = examples.setdefault(deal.bot, deal)
            if min(deal.lead) < min(example.lead):
                examples[deal.bot] = deal
    worst = {bot: [deal for *_, deal in sorted(heap, reverse=True)] for bot, heap in kept.items()}
    return worst, examples


def _list_deals(board: Board) -> Iterator[WorstDeal]:
    indexes = sorted(set(board[0].seating))
    if len(board) < len(board[0].rules.sides):
        for game in board:
            for number, deal in enumerate(game.deals, 1):
                for index in indexes:
                    side = game.side_of(index)
                    holding = Holding(side, game, deal.lines[side], None, None)
                    yield WorstDeal(game.get_bot(index), None, number, [holding], holding.lead)
        return
    for number in range(1, count_shared_deals(board) + 1):
        totals = {i: sum(_get_line(game, number, i).worth for game in board) for i in indexes}
        best = max(totals, key=totals.__getitem__)
        for index in indexes:
            if totals[index] < totals[best]:
                holdings = list(_compare_holdings(board, number, index, best))
                holdings.sort(key=lambda holding: sum(holding.lead))
                lead = Causes(*map(sum, zip(*(each.lead for each in holdings), strict=True)))
                bot, rival = board[0].get_bot(index), board[0].get_bot(best)
                yield WorstDeal(bot, rival, number, holdings, lead)


def _compare_holdings(board: Board, number: int, index: int, best: int) -> Iterator[Holding]:
    for game in board:
        side = game.side_of(index)
        for other in board:
            if other.side_of(best) == side:
                own_line, best_line = _get_line(game, number, index), _get_line(other, number, best)
                yield Holding(side, game, own_line, other, best_line)


def _get_line(game: ScoredGame, number: int, index: int) -> ScoreLine:
    return game.deals[number - 1].lines[game.side_of(index)]
