"""Lets a person try a position of a finished game, and play the rest of that round.

A try is a table for one deal (see `deals.py`) whose copied moves reach into that round.
"""

from dataclasses import dataclass
from typing import Any

import msgspec
from django.db import transaction
from django.shortcuts import get_object_or_404

from arena.common.exceptions import UserError
from arena.games.models import Game
from arena.tables import access
from arena.tables.models import Table
from arena.tables.players import Player
from arena.tables.presentation.comparison import summarise_round
from arena.tables.presentation.tries import describe_stage
from arena.tables.services import creation, deals, opponents, seating
from arena.tables.signals import find_review
from matches.review import DecisionReview
from matches.tables.game import TableGame

# A learner often makes one move and goes back to the replay. A new try closes the older ones, so
# that they neither keep their bots running nor use up the person's unfinished games.
MAX_OPEN_TRIES = 3


@dataclass(frozen=True)
class Position:
    """The moment before action `index` of a round, at which `game` stands."""

    source: deals.Source
    round: int
    index: int
    seat: int
    game: TableGame

    @property
    def url(self) -> str:
        """The replay's review at this position. The viewer counts each earlier fault as a step."""
        faults = sum(
            max(fault.round, 1) == self.round and fault.action <= self.index
            for fault in self.source.replay.result.faults
        )
        step = self.index + faults
        return f"{self.source.url}#review&round={self.round}&step={step}&player={self.seat}"


def find_position(player: Player, source: Game | Table, round: int, index: int) -> Position:
    original = deals.read_source(player, source)
    if not 1 <= round <= len(original.replay.rounds):
        raise UserError(f"This game has no round {round}.", "round")
    record = original.replay.rounds[round - 1]
    # If a fault cut the round short, the decision at which it happened can be tried too.
    last = len(record.actions) - (record.scores is not None)
    if not 0 <= index <= last:
        raise UserError(f"The actions of round {round} are 0 to {last}, not {index}.", "index")
    game = original.play_until(round, index)
    assert game.due is not None
    return Position(original, round, index, game.due, game)


def start_try(player: Player, source: Game | Table, round: int, index: int) -> Table:
    """Seat the player where the action was due, with the strongest house bot in the other seats."""
    position = find_position(player, source, round, index)
    original, seat = position.source, position.seat
    record, ending = original.replay.rounds[round - 1], original.play_until(round).round
    deal = {
        "source": original.key,
        "source_url": original.url,
        "position_url": position.url,
        "original": summarise_round(ending, seat, "Original") if ending.is_over else None,
        "played": record.actions[index].action if index < len(record.actions) else None,
        "stage": describe_stage(position.game.round),
        "earlier_tricks": [trick.to_dict() for trick in position.game.round.history],
        **_read_review(source, position),
    }
    bot = opponents.get_house_version(is_partner=True)
    with transaction.atomic():
        # With this lock, the second of two requests at once finds the table of the first.
        get_object_or_404(type(source).objects.select_for_update(no_key=True), pk=source.pk)
        unfinished = access.get_own_tables(player).filter(state=Table.State.PLAYING)
        others, replaced = [], []
        for table in unfinished.exclude(deal_index=None):
            if not (table.deal and table.deal["position_url"] == position.url):
                others.append(table.pk)
            elif table.position == position.game.position:
                return table
            else:
                replaced.append(table.pk)
        seating.abandon(Table.objects.filter(pk__in=replaced + others[MAX_OPEN_TRIES - 1 :]))
        return creation.save_new_table(
            player,
            original.rules,
            [player if number == seat else bot for number in range(original.rules.seats)],
            earlier_actions=original.list_actions(round, index),
            seed=original.replay.match.seed,
            board=original.replay.board,
            deal_round=round,
            deal_index=index,
            deal=deal,
        )


def _read_review(source: Game | Table, position: Position) -> dict[str, Any]:
    """Return what the source's review says of this decision, and where the seat next went wrong."""
    answers: list[Any] = find_review.send(Table, source=source)
    own: list[DecisionReview] = [
        decision
        for _, review in answers
        for decision in (review.decisions if review else ())
        if decision.seat == position.seat
    ]
    here = (position.round, position.index)
    values = next((each.values for each in own if (each.round, each.index) == here), [])
    marked = [(each.round, each.index) for each in own if each.mark]
    return {
        "values": msgspec.to_builtins(values),
        "next_mistake": min((each for each in marked if each > here), default=None),
    }
