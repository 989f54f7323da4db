"""Creates tables."""

from collections.abc import Sequence
from functools import reduce
from http import HTTPStatus
from typing import Any

from django.db import transaction

from arena.bots.limits import get_reference_check
from arena.bots.models import Version
from arena.common.exceptions import UserError
from arena.tables.models import Move, Seat, Table
from arena.tables.players import Player
from arena.tables.services import limits, opponents, seating, store
from arena.tables.services.opponents import ME, OPEN
from matches import deals
from matches.clock import Clock
from matches.resource_limits import DEFAULT_LIMITS, ResourceLimits
from spades import Rules

# The person who creates the table, an open seat, or a bot.
Occupant = Player | None | Version


def create_table(
    player: Player, rules: Rules, seats: Sequence[str] | None = None, name: str = ""
) -> Table:
    """Create a table, which starts at once unless it has open seats. `name` is for a guest."""
    seats = opponents.get_default_seats(rules) if seats is None else seats
    if len(seats) != rules.seats:
        raise UserError(f"These rules need {rules.seats} seats, not {len(seats)}.", "seats")
    if seats.count(ME) != 1:
        raise UserError(f'Choose exactly one seat for yourself ("{ME}").', "seats")
    occupants: dict[str, Occupant] = {ME: player, OPEN: None}
    for choice in seats:
        if choice not in occupants:
            occupants[choice] = opponents.resolve_choice(player.user, choice)
    return save_new_table(player, rules, [occupants[choice] for choice in seats], name)


@transaction.atomic
def save_new_table(
    player: Player,
    rules: Rules,
    occupants: Sequence[Occupant],
    name: str = "",
    earlier_actions: Sequence[int | str] = (),
    **fields: Any,
) -> Table:
    # This locks the player's counter, so two requests at once cannot both take the last place.
    limits.count_new_table(player, len(earlier_actions), is_try="deal_index" in fields)
    limits.require_room_for_a_game(player)
    versions = [each for each in occupants if isinstance(each, Version)]
    table = Table.objects.create(
        host_seat=occupants.index(player),
        **{"seed": deals.new_seed()} | _choose_settings(rules, versions) | fields,
    )
    seats = [Seat(table=table, number=number) for number in range(rules.seats)]
    for seat, occupant in zip(seats, occupants, strict=True):
        if isinstance(occupant, Version):
            seating.seat_bot(seat, occupant)
        elif occupant:
            seating.seat_person(seat, occupant, name, seats)
    Seat.objects.bulk_create(seats)
    change = store.Change(table)
    for action in earlier_actions:
        change.add_move(action, origin=Move.Origin.COPIED)
    seating.save_and_start_if_full(change)
    return table


def _choose_settings(rules: Rules, versions: Sequence[Version]) -> dict[str, Any]:
    """Give the bots at least the clock and the limits that each of them is known to work with."""
    checks = [check for check in map(get_reference_check, set(versions)) if check]
    clocks = [Clock(), *(check.clock for check in checks)]
    clock = Clock(max(each.move_ms for each in clocks), max(each.bank_ms for each in clocks))
    highest = reduce(ResourceLimits.raised_to, (check.limits for check in checks), DEFAULT_LIMITS)
    return Table.to_field_values(rules, clock, highest)


def play_again(player: Player, table: Table) -> Table:
    """Start a new game with the same rules and bots, or join the one that a friend has started."""
    with store.change(table.pk) as change:
        table, seat = change.table, seating.require_seat(change, player)
        if not table.is_over:
            raise UserError("This game is not over yet.", status=HTTPStatus.CONFLICT)
        name = seating.get_chosen_name(seat)
        rematch = table.next_table
        if rematch and rematch.get_seat(player) and not rematch.is_over:
            return rematch
        if rematch and rematch.state == Table.State.WAITING:
            is_free = rematch.seats.all()[seat.number].kind == "open"
            return seating.join(player, rematch, seat.number if is_free else None, name)
        occupants = [
            player if each == seat else _find_next_occupant(player, table, each)
            for each in change.seats
        ]
        table.next_table = save_new_table(player, table.rules, occupants, name)
        change.save()
        return table.next_table


def _find_next_occupant(player: Player, table: Table, seat: Seat) -> Version | None:
    if seat.version is None:
        return None
    is_partner = table.rules.partner_of(seat.number) == table.host_seat
    return find_playable_version(player, seat.version, is_partner=is_partner)


def find_playable_version(player: Player, version: Version | None, *, is_partner: bool) -> Version:
    """Return this version if the player may seat it, or else the live one, or else a house bot."""
    for candidate in (version, version.bot.live_version) if version else ():
        if candidate and not opponents.get_blocked_reason(player.user, candidate.bot, candidate):
            return candidate
    return opponents.get_house_version(is_partner=is_partner)
