"""Describes a player's tables, for the lists of their games."""

from typing import Any

from django.urls import reverse

from arena.tables import access
from arena.tables.forms import RULE_SET_LABELS
from arena.tables.models import Seat, Table
from arena.tables.players import Player
from spades import Rules
from viewer.formatting import join_with_and, use_minus_sign

PLACES = {2: "Second", 3: "Third", 4: "Fourth"}


def build_unfinished_rows(player: Player) -> list[dict[str, Any]]:
    tables = access.get_own_tables(player).filter(state__in=Table.UNFINISHED_STATES)
    return [build_row(table, player) for table in tables]


def build_row(table: Table, player: Player) -> dict[str, Any]:
    own_seat, rules = table.get_seat(player), table.rules
    assert own_seat is not None, "these are the player's own tables"
    side = rules.side_of(own_seat.number)
    others = [seat for seat in table.seats.all() if seat != own_seat and seat.kind != "open"]
    partners = [seat.name for seat in others if rules.side_of(seat.number) == side]
    rivals = {seat.name: None for seat in others if rules.side_of(seat.number) != side}
    parts = [
        partners and f"with {partners[0]}",
        rivals and f"against {join_with_and(rivals)}",
    ]
    title = ", ".join(part for part in parts if isinstance(part, str)) or "a table for friends"
    if table.deal and table.is_try:
        title = f"a try: round {table.deal_round}, {table.deal['stage']}"
    status, tone = _describe_status(table, side)
    return {
        "table": table,
        "title": title[0].upper() + title[1:],
        "status": status,
        "tone": tone,
        "description": _describe_game(table),
        "review_url": get_review_url(table, own_seat.number),
        "score": "" if table.is_try else _describe_score(table.scores, side),
        "has_left": has_left(table, player),
        "leave_question": get_leave_question(table),
    }


def get_review_url(table: Table, seat: int | None) -> str:
    """Return the link that opens the replay and starts its review, with this seat's mistakes."""
    fields = {"round": table.deal_round, "step": table.deal_index, "player": seat}
    position = "".join(f"&{name}={value}" for name, value in fields.items() if value is not None)
    return f"{reverse('tables:replay', args=[table.key])}#review=start{position}"


def has_left(table: Table, player: Player) -> bool:
    seat = table.get_seat(player)
    return seat is not None and seat.stand_in == Seat.StandIn.LEFT


def get_leave_question(table: Table) -> str:
    if table.state == Table.State.WAITING:
        return "Leave this table? If you set it up, it closes for everyone."
    if sum(seat.kind != "bot" for seat in table.seats.all()) > 1:
        return "Leave this game? A bot will play for you."
    return "Leave this game for good? To continue it later, just close the page."


def _describe_status(table: Table, side: int) -> tuple[str, str]:
    """Return a badge's text and its CSS class."""
    if table.state == Table.State.WAITING:
        return "Waiting for friends", "info"
    if table.state == Table.State.PLAYING:
        return "In play", "info"
    if table.state == Table.State.ABANDONED:
        return "Abandoned", ""
    if table.deal_round:
        return "Played", ""
    rank = table.ranks[side]
    if rank == 1:
        return ("Won" if table.ranks.count(1) == 1 else "Tied"), "good"
    return ("Lost", "bad") if len(table.ranks) == 2 else (PLACES[rank], "")


def _describe_game(table: Table) -> str:
    if table.is_try:
        return "One position of a replay"
    return "One deal of a replay" if table.deal_round else _describe_rules(table.rules)


def _describe_rules(rules: Rules) -> str:
    """Name the rule set, whatever its target is."""
    usual = rules.with_options([f"target={Rules().target}"]).name
    name = RULE_SET_LABELS[usual][0] if usual else "Custom rules"
    return f"{name}, to {rules.target}"


def _describe_score(scores: list[int], side: int) -> str:
    if not scores:
        return ""
    others = [use_minus_sign(score) for other, score in enumerate(scores) if other != side]
    return f"{use_minus_sign(scores[side])} to {join_with_and(others)}"
