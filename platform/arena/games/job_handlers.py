"""The handler of play jobs: what a worker is sent, and how its games are added to a match.

The site does not trust a worker's scores. It plays each replay again, checking the decks too, and
stores only what it has computed itself.
"""

import gzip
from collections.abc import Callable, Iterator
from itertools import product

import msgspec
from django.core.files.base import ContentFile
from django.db.models import F
from django.utils import timezone

from arena.bots import environments
from arena.bots.job_handlers import BotJobHandler
from arena.bots.models import Version
from arena.games import game_times, lifecycle
from arena.games.deal_records import encode_deals
from arena.games.models import Game, Match, Participant
from arena.jobs.handlers import InvalidResult, JobResult
from arena.jobs.models import Job
from matches import replay, seating
from matches.replay import Replay, ReplayError
from matches.summary import GameSummary, Stats, rank_bots, summarise_game
from matches.worker.protocol import GameReport, PackagedBot, PlayJobSpec

# Enough for a replay and four logs, even if every character of the logs needs escaping.
MAX_LINE_BYTES = replay.MAX_BYTES + (4 << 20)
# Level 6 takes three times as long, and only shrinks a typical replay from 3.4 kB to 2.6 kB.
GZIP_LEVEL = 1


class PlayJobHandler(BotJobHandler):
    name = lifecycle.PLAY_JOB

    def get_versions(self, job: Job) -> list[Version]:
        return [participant.version for participant in _get_participants(job)]

    def build_spec(self, job: Job) -> PlayJobSpec:
        match = Match.objects.get(pk=job.subject)
        return PlayJobSpec(
            entrants=[
                PackagedBot(v.bot.name, v.package_digest, environments.get_origin(v, match.limits))
                for v in self.get_versions(job)
            ],
            rules=match.rule_options,
            clock=match.clock,
            seed=match.seed,
            first_board=job.details["first"],
            last_board=job.details["last"],
            limits=match.limits,
        )

    def describe(self, job: Job) -> str:
        return f"Boards {job.details['first']} to {job.details['last']} of match {job.subject}"

    def validate_result(self, job: Job, result: JobResult) -> Callable[[], None]:
        match, participants = Match.objects.get(pk=job.subject), _get_participants(job)
        boards = range(job.details["first"], job.details["last"] + 1)
        missing = set(product(boards, seating.tables(match.rules)))
        games, totals = [], [Stats() for _ in participants]
        for game, logs in _read_games(result):
            if (game.board, game.table) not in missing:
                raise InvalidResult(f"board {game.board}, table {game.table} was not asked for")
            missing.remove((game.board, game.table))
            summary, deal_records = _verify_game(game, logs, match, participants)
            totals = [total + stats for total, stats in zip(totals, summary.stats, strict=True)]
            games.append(_store_game(game, logs, summary, deal_records, match, result))
        if missing:
            raise InvalidResult("board {}, table {} is missing".format(*min(missing)))
        game_times.update_game_seconds(
            match, [p.version for p in participants], len(boards), result.seconds
        )
        return lambda: _record_games(match.pk, len(boards), games, totals, result.seconds)


def _get_participants(job: Job) -> list[Participant]:
    participants = Participant.objects.filter(match=job.subject).select_related("version__bot")
    # Whole rows would bring each version's build log along.
    columns = ["number", "package", "package_digest", "bot__name", "bot__rule_set"]
    columns += ["digest", "source", "language", "environment", "needs"]
    return list(participants.only(*(f"version__{column}" for column in columns)))


def _read_games(result: JobResult) -> Iterator[tuple[Replay, list[str]]]:
    """Yield each game's replay and its logs, which have one item for each seat."""
    while line := result.body.readline(MAX_LINE_BYTES):
        try:
            report = msgspec.json.decode(line, type=GameReport)
            yield replay.decode(bytes(report.replay)), report.logs
        except (msgspec.DecodeError, ReplayError, UnicodeDecodeError, RecursionError) as error:
            raise InvalidResult(f"a game cannot be read: {error}") from error


def _verify_game(
    game: Replay, logs: list[str], match: Match, participants: list[Participant]
) -> tuple[GameSummary, str]:
    """Check the replay against the match and the rules, and name its seats.

    Return its summary, and the stored form of its bids and tricks.
    """
    where = f"board {game.board}, table {game.table}"
    if (game.rules, game.clock, game.match.seed) != (match.rules, match.clock, match.seed):
        raise InvalidResult(f"{where} was played under another match's rules, clock or seed")
    if (game.limits.memory_mb, game.start_seconds) != (match.memory_mb, match.start_seconds):
        raise InvalidResult(f"{where} was not played under the match's limits")
    if game.seating != seating.seating(match.rules, len(participants), game.board, game.table):
        raise InvalidResult(f"at {where} the bots sat in the wrong seats")
    if len(logs) != len(game.seats):
        raise InvalidResult(f"{where} does not have one log for each seat")
    # The two are equal, but the match's copy has already cached its sides, seats and cards.
    game.rules = match.rules
    for seat in game.seats:
        version = participants[seat.bot].version
        seat.name, seat.version = version.bot.name, version.number
    try:
        played = replay.verify(game)
    except ReplayError as error:
        raise InvalidResult(f"{where}: {error}") from error
    return summarise_game(game, played), encode_deals(played.round_results)


def _store_game(
    game: Replay,
    logs: list[str],
    summary: GameSummary,
    deal_records: str,
    match: Match,
    result: JobResult,
) -> Game:
    """Store the game's files, and return its row, which is not saved yet."""

    def store(folder: str, content: bytes) -> str:
        name = f"{folder}/{match.pk // 100}/{match.pk}-{game.board}-{game.table}.json.gz"
        return result.store(name, ContentFile(gzip.compress(content, GZIP_LEVEL, mtime=0)))

    return Game(
        match_id=match.pk,
        board=game.board,
        table=game.table,
        result=msgspec.to_builtins(msgspec.structs.replace(summary, stats=[])),
        deal_records=deal_records,
        replay_file=store("replays", replay.encode(game)),
        log_file=store("logs", msgspec.json.encode(logs)) if any(logs) else "",
    )


def _record_games(
    match_id: int, boards: int, games: list[Game], totals: list[Stats], seconds: float
) -> None:
    """Add the games to the match. This holds the write lock, so it must make few queries."""
    # This update also locks the match, so that its jobs are added one at a time.
    playing = Match.objects.filter(pk=match_id, state=Match.State.PLAYING)
    if not playing.update(boards_done=F("boards_done") + boards, seconds=F("seconds") + seconds):
        return
    Game.objects.bulk_create(games)
    columns = ("pk", "totals", "match__boards_done", "match__boards", "match__open_ended")
    rows = list(Participant.objects.filter(match=match_id).values_list(*columns, named=True))
    is_complete = rows[0].match__boards_done == rows[0].match__boards
    before = [msgspec.convert(row.totals, Stats) for row in rows]
    totals = [stats + more for stats, more in zip(before, totals, strict=True)]
    for row, stats, standing in zip(rows, totals, rank_bots(totals), strict=True):
        Participant.objects.filter(pk=row.pk).update(
            totals=msgspec.to_builtins(stats),
            wins=standing.wins,
            faults=standing.faults,
            points=standing.points,
            rank=standing.rank if is_complete else None,
        )
    if is_complete and not rows[0].match__open_ended:
        playing.update(state=Match.State.FINISHED, finished_at=timezone.now(), tallied=False)
