"""Boards as jobs: what a worker is told, and how its games become a match's result.

A worker is not taken at its word. Each game is played again from its replay, decks included, and
everything that is stored comes from that.
"""

import gzip
from collections.abc import Callable, Iterator
from itertools import product

import msgspec
from django.core.files.base import ContentFile
from django.db.models import F
from django.utils import timezone

from arena.games import game_times, lifecycle
from arena.games.models import Game, Match, Participant
from arena.jobs.handlers import InvalidResult, JobHandler, JobResult
from arena.jobs.models import Job
from matches import replay, seating
from matches.replay import Replay, ReplayError
from matches.summary import GameSummary, Stats, rank_bots, summarise
from matches.worker.protocol import GameReport, PackagedBot, PlayJobSpec

# A replay, and four logs whose every character needs escaping.
MAX_LINE_BYTES = replay.MAX_BYTES + (4 << 20)
# Level 6 takes three times as long, to make a usual replay 2.6 kB instead of 3.4 kB.
COMPRESSION = 1


class PlayJobHandler(JobHandler):
    name = lifecycle.PLAY_JOB

    def build_spec(self, job: Job) -> PlayJobSpec:
        match = Match.objects.get(pk=job.subject)
        return PlayJobSpec(
            entrants=[
                PackagedBot(p.version.bot.name, p.version.package_digest) for p in _players(job)
            ],
            rules=match.rule_options,
            clock=match.clock,
            seed=match.seed,
            first_board=job.details["first"],
            last_board=job.details["last"],
        )

    def get_files(self, job: Job) -> dict[str, str]:
        return {p.version.package_digest: str(p.version.package) for p in _players(job)}

    def describe(self, job: Job) -> str:
        return f"Boards {job.details['first']} to {job.details['last']} of match {job.subject}"

    def validate_result(self, job: Job, delivery: JobResult) -> Callable[[], None]:
        match, players = Match.objects.get(pk=job.subject), _players(job)
        boards = range(job.details["first"], job.details["last"] + 1)
        missing = set(product(boards, seating.tables(match.rules)))
        games, totals = [], [Stats() for _ in players]
        for game, logs in _read(delivery):
            if (game.board, game.table) not in missing:
                raise InvalidResult(f"board {game.board}, table {game.table} was not asked for")
            missing.remove((game.board, game.table))
            summary = _verified(game, logs, match, players)
            totals = [total + stats for total, stats in zip(totals, summary.stats, strict=True)]
            games.append(_stored(game, logs, summary, match, delivery))
        if missing:
            raise InvalidResult("board {}, table {} is missing".format(*min(missing)))
        game_times.update_game_seconds(
            match, [p.version for p in players], len(boards), delivery.seconds
        )
        return lambda: _take(match.pk, len(boards), games, totals, delivery.seconds)


def _players(job: Job) -> list[Participant]:
    players = Participant.objects.filter(match=job.subject).select_related("version__bot")
    # Whole rows would bring each version's build log along.
    columns = ("number", "package", "package_digest", "bot__name")
    return list(players.only(*(f"version__{column}" for column in columns)))


def _read(delivery: JobResult) -> Iterator[tuple[Replay, list[str]]]:
    while line := delivery.body.readline(MAX_LINE_BYTES):
        try:
            played = msgspec.json.decode(line, type=GameReport)
            yield replay.decode(bytes(played.replay)), played.logs
        except (msgspec.DecodeError, ReplayError, UnicodeDecodeError, RecursionError) as error:
            raise InvalidResult(f"a game cannot be read: {error}") from error


def _verified(
    game: Replay, logs: list[str], match: Match, players: list[Participant]
) -> GameSummary:
    where = f"board {game.board}, table {game.table}"
    if (game.rules, game.clock, game.match.seed) != (match.rules, match.clock, match.seed):
        raise InvalidResult(f"{where} was played under another match's rules, clock or seed")
    if game.seating != seating.seating(match.rules, len(players), game.board, game.table):
        raise InvalidResult(f"at {where} the bots sat in the wrong seats")
    if len(logs) != len(game.seats):
        raise InvalidResult(f"{where} does not have one log for each seat")
    # They are equal, and the match's copy has already worked out its sides, seats and cards.
    game.rules = match.rules
    for seat in game.seats:
        version = players[seat.bot].version
        seat.name, seat.version = version.bot.name, version.number
    try:
        return summarise(game)
    except ReplayError as error:
        raise InvalidResult(f"{where}: {error}") from error


def _stored(
    game: Replay, logs: list[str], summary: GameSummary, match: Match, delivery: JobResult
) -> Game:
    def store(folder: str, content: bytes) -> str:
        name = f"{folder}/{match.pk // 100}/{match.pk}-{game.board}-{game.table}.json.gz"
        return delivery.store(name, ContentFile(gzip.compress(content, COMPRESSION, mtime=0)))

    return Game(
        match_id=match.pk,
        board=game.board,
        table=game.table,
        result=msgspec.to_builtins(msgspec.structs.replace(summary, stats=[])),
        replay_file=store("replays", replay.encode(game)),
        log_file=store("logs", msgspec.json.encode(logs)) if any(logs) else "",
    )


def _take(pk: int, boards: int, games: list[Game], totals: list[Stats], seconds: float) -> None:
    # This update also locks the match, so that two of its jobs are added up one after the other.
    playing = Match.objects.filter(pk=pk, state=Match.State.PLAYING)
    if not playing.update(boards_done=F("boards_done") + boards, seconds=F("seconds") + seconds):
        return
    Game.objects.bulk_create(games)
    columns = ("pk", "totals", "match__boards_done", "match__boards", "match__open_ended")
    players = list(Participant.objects.filter(match=pk).values_list(*columns, named=True))
    complete = players[0].match__boards_done == players[0].match__boards
    before = [msgspec.convert(player.totals, Stats) for player in players]
    totals = [stats + more for stats, more in zip(before, totals, strict=True)]
    for player, stats, standing in zip(players, totals, rank_bots(totals), strict=True):
        Participant.objects.filter(pk=player.pk).update(
            totals=msgspec.to_builtins(stats),
            wins=standing.wins,
            faults=standing.faults,
            points=standing.points,
            rank=standing.rank if complete else None,
        )
    if complete and not players[0].match__open_ended:
        playing.update(state=Match.State.FINISHED, finished_at=timezone.now(), tallied=False)
