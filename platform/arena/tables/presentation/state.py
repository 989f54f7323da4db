"""The JSON of a table, as one seat or a spectator is sent it. docs/tables.md explains its keys."""

from typing import Any

from django.conf import settings
from django.utils import timezone

from arena.tables.models import Seat, Table
from arena.tables.players import Player
from arena.tables.presentation import seat_view
from arena.tables.presentation.comparison import build_comparison
from arena.tables.presentation.replay import build_replay
from arena.tables.presentation.tries import build_try, build_try_comparison
from arena.tables.services import jobs, opponents, play, store
from matches.tables.game import TableGame
from viewer import formatting, result_text

# How soon a page should ask again, by what it is waiting for.
BOT_POLL_MS, FRIEND_POLL_MS, SLOW_POLL_MS, OWN_TURN_POLL_MS = 100, 500, 1000, 3000

STAND_IN_TEXTS: dict[str, str] = {
    Seat.StandIn.AWAY: "A house bot is playing for {name} until they return.",
    Seat.StandIn.LEFT: "{name} has left, and a house bot has taken the seat.",
    Seat.StandIn.FAULT: "A house bot has taken the seat of {name}. {fault}",
    Seat.StandIn.UNAVAILABLE: "A house bot has taken the seat of {name}, which no worker can run.",
}


def build_summary(table: Table, player: Player) -> dict[str, Any]:
    """Return the keys that do not need the game."""
    seat = table.get_seat(player)
    return {
        "id": table.key,
        "url": table.get_absolute_url(),
        "state": table.state,
        "version": table.version,
        "position": table.position,
        "rules": table.rule_options,
        "seat": seat.number if seat else None,
        "seats": [_describe_seat(each) for each in table.seats.all()],
        "created_at": table.created_at.isoformat(),
    }


def build_state(table: Table, player: Player, since: int | None = None) -> dict[str, Any]:
    seat, game, rules = table.get_seat(player), store.load_game(table), table.rules
    number = seat.number if seat else None
    is_playing = table.state == Table.State.PLAYING
    is_due = is_playing and game.due == number
    request = game.build_request() if is_due else None
    # Someone who waits could otherwise see a hand, leave, and take another seat.
    is_dealt = is_playing or table.position > 0
    return build_summary(table, player) | {
        "poll_ms": _choose_poll_ms(table, seat, is_due),
        "rules_text": rules.describe(),
        "sides": rules.sides,
        "places": formatting.get_seat_directions(rules),
        "is_host": number == table.host_seat,
        "can_join": seat is None and table.state == Table.State.WAITING,
        "can_hint": bool(is_playing and seat and play.is_alone(table, seat)),
        "request": request,
        "illegal": seat_view.explain_illegal_cards(game.round, request["hand"]) if request else {},
        "hint": _describe_hint(table) if is_due else None,
        "timer": _describe_timer(table, game),
        "worker_problem": table.worker_problem,
        "view": seat_view.build_view(game.round, number) if is_dealt else None,
        "frames": [] if since is None else seat_view.build_frames(game, number, since),
        "sheet": _build_sheet(game),
        "result": _describe_result(table, game) if table.state == Table.State.FINISHED else None,
        "next_table": table.next_table.key if seat and table.next_table else None,
        **_describe_deal(table, game),
    }


def _describe_seat(seat: Seat) -> dict[str, Any]:
    stand_in = None
    if seat.stand_in:
        text = STAND_IN_TEXTS[seat.stand_in].format(name=seat.name, fault=seat.fault_summary)
        stand_in = {"reason": seat.stand_in, "text": text}
    return {
        "name": seat.name,
        "kind": seat.kind,
        "bot": seat.label if seat.version_id else None,
        "version": seat.version_number,
        "stand_in": stand_in,
    }


def _choose_poll_ms(table: Table, seat: Seat | None, is_due: bool) -> int | None:
    if table.is_over:
        has_friends = seat and sum(each.is_person for each in table.seats.all()) > 1
        return OWN_TURN_POLL_MS if has_friends and not table.next_table_id else None
    if seat is None or table.state == Table.State.WAITING or table.worker_problem:
        return SLOW_POLL_MS
    if table.bot_due:
        return BOT_POLL_MS
    return OWN_TURN_POLL_MS if is_due else FRIEND_POLL_MS


def _describe_hint(table: Table) -> dict[str, Any] | None:
    if table.hint is None and not table.hint_wanted:
        return None
    job = jobs.get_jobs(table).first()
    stand_in = jobs.get_stand_in(job) if job else opponents.choose_stand_in([])
    bot = stand_in.bot.name if stand_in else None
    return {"pending": table.hint_wanted, "action": table.hint, "bot": bot}


def _describe_timer(table: Table, game: TableGame) -> dict[str, Any] | None:
    if table.deadline is None:
        return None
    seconds_left = max(0, (table.deadline - timezone.now()).total_seconds())
    return {
        "seat": game.due,
        "seconds_left": round(seconds_left, 1),
        "seconds": settings.SPAR_TABLE_TURN_SECONDS,
    }


def _build_sheet(game: TableGame) -> list[dict[str, Any]]:
    return [
        {
            "round": round.number,
            "sides": [
                {
                    "contract": line.contract,
                    "tricks": line.tricks,
                    "points": line.points,
                    "score": score_before + line.points,
                    "bags": line.bags_after,
                    "arithmetic": formatting.use_minus_sign(line),
                }
                for line, score_before in zip(lines, round.scores, strict=True)
            ],
        }
        for round, lines in zip(game.rounds, game.game.sheet, strict=False)
    ]


def _describe_result(table: Table, game: TableGame) -> dict[str, Any]:
    replay = build_replay(table, game)
    return {
        "scores": replay.result.scores,
        "ranks": replay.result.ranks,
        "reason": replay.result.reason,
        "text": result_text.describe_result(replay),
    }


def _describe_deal(table: Table, game: TableGame) -> dict[str, Any]:
    if (deal := table.deal) is None:
        return {"deal": None, "comparison": None}
    summary = {"round": table.deal_round, "source_url": deal["source_url"]}
    if table.is_try:
        summary, compare = summary | build_try(table, game), build_try_comparison
    else:
        summary, compare = summary | {"seat_name": deal["original"]["name"]}, build_comparison
    is_finished = table.state == Table.State.FINISHED
    comparison = compare(deal, game.round, table.host_seat) if is_finished else None
    return {"deal": summary, "comparison": comparison}
