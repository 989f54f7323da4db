"""Fills an empty arena with a made-up history. Runs inside Django.

The results are drawn from hidden strengths. One real game serves as every game's replay.
"""

import random
from datetime import timedelta
from itertools import islice

import msgspec
from django.db import connection, transaction
from django.utils import timezone

from arena.accounts.models import User
from arena.bots.models import Bot, Check, Version
from arena.games.models import Game, Match, Participant
from arena.ladders.models import (
    CountedMatch,
    Entry,
    HeadToHead,
    Ladder,
    RatedPlayer,
    get_rating_source,
)
from arena.ladders.ratings import refit
from arena.ladders.services import seasons
from arena.tournaments.models import Tournament
from arena.tournaments.services import creation, entries, start
from arena.tournaments.tasks import advance_tournaments
from matches.summary import Stats
from ranking.points_tally import BoardPoints, PointsTally
from ranking.tally import Tally, merge_tallies
from tests.site import factories

VERSIONS_A_BOT = 5
BOARDS = 10
GAMES_A_BOT = 1000


@transaction.atomic
def history(bots: int) -> None:
    rng = random.Random(1)
    anchor = factories.make_bot("house:rulebook").live_version
    seasons.open_standard_ladders()
    ladder = Ladder.objects.get(slug="classic")
    versions = _create_bots(bots, ladder)
    sources = {
        version.pk: get_rating_source(version.bot.name, version.digest)
        for version in [anchor, *versions]
    }
    player_ids = ladder.get_or_create_player_ids(sources.values())
    players = {pk: player_ids[source] for pk, source in sources.items()}
    Entry.objects.filter(ladder=ladder).delete()
    Entry.objects.bulk_create(
        Entry(
            ladder=ladder,
            bot_id=version.bot_id,
            version=version,
            player_id=players[version.pk],
            latest_check=version.checks.get(),
            check_state="passed",
        )
        for version in [anchor, *versions[VERSIONS_A_BOT - 1 :: VERSIONS_A_BOT]]
    )

    strength = {anchor: 0.0} | {version: rng.gauss(0, 200) for version in versions}
    ranked = sorted(versions, key=strength.get)

    def pairing(number: int) -> tuple[Version, Version]:
        place = number % len(ranked)
        near = (place + rng.randint(1, 50)) % len(ranked)
        return ranked[place], anchor if rng.random() < 0.1 else ranked[near]

    pairings = map(pairing, range(bots * GAMES_A_BOT // (2 * BOARDS)))
    sample = factories.play_match(factories.make_match(anchor.bot, anchor.bot, rules=ladder.rules))
    tallies = []
    while batch := list(islice(pairings, 500)):
        tallies += _create_matches(batch, ladder, sample, strength, players, rng)
    _create_totals(merge_tallies(tallies), ladder, sample)
    refit.refit_ratings(Ladder.objects.get(pk=ladder.pk))


def bracket(entrants: int, rounds: int) -> Tournament:
    """A knockout with some rounds played."""
    organiser = factories.make_user("organiser", is_staff=True)
    settings = {"name": "Cup", "format": "single-elimination", "boards": 1}
    cup = creation.create_tournament(organiser, settings | {"rules": factories.ONE_ROUND})
    for bot in Bot.objects.filter(house=False).order_by("pk")[:entrants]:
        entries.enter_bot(cup, bot.owners.get(), bot)
    factories.pass_checks()
    start.request_start(cup, organiser)
    for _ in range(rounds):
        advance_tournaments()
        for match in cup.venue.matches.filter(state="playing"):
            factories.play_match(match)
    advance_tournaments()
    return cup


def _create_bots(count: int, ladder: Ladder) -> list[Version]:
    users = User.objects.bulk_create(User(username=f"author{n}") for n in range(count))
    bots = Bot.objects.bulk_create(Bot(name=f"bot{n}") for n in range(count))
    owned = Bot.owners.through
    owned.objects.bulk_create(owned(bot=b, user=u) for b, u in zip(bots, users, strict=True))
    versions = Version.objects.bulk_create(
        Version(
            bot=bot,
            number=number,
            digest=f"{bot.pk}-{number}",
            language="python",
            needs="python",
            uploader=user,
            state="ready",
            package="none",
            package_digest="0" * 64,
        )
        for bot, user in zip(bots, users, strict=True)
        for number in range(1, VERSIONS_A_BOT + 1)
    )
    passed = {
        "state": "passed",
        "is_initial": True,
        "report": msgspec.to_builtins(factories.PASSED_CHECKLIST),
    }
    terms = Check.to_field_values(ladder.rules, ladder.clock)
    Check.objects.bulk_create(Check(version=version, **passed, **terms) for version in versions)
    for version in versions:
        version.bot.live_version = version
    Bot.objects.bulk_update(bots, ["live_version"], batch_size=100)
    return versions


def _create_matches(pairings, ladder, sample, strength, players, rng) -> list[Tally]:
    ended = timezone.now() - timedelta(hours=1)
    common = {"kind": "ladder", "venue": ladder.venue, "priority": 2}
    common |= {"seed": sample.seed, "seed_hash": sample.seed_hash, "boards": BOARDS}
    common |= {"boards_done": BOARDS, "state": "finished", "tallied": True, "finished_at": ended}
    common |= {"created_at": ended, **Match.to_field_values(ladder.rules, ladder.clock)}
    matches = Match.objects.bulk_create(Match(**common) for _ in pairings)
    CountedMatch.objects.bulk_create(CountedMatch(match=match) for match in matches)

    tables = list(sample.games.all())
    results = {
        (game.table, won): msgspec.json.encode(
            game.result
            | {"ranks": [2 - won, 1 + won], "deal_points": game.summary.deal_points[:12]}
        ).decode()
        for game in tables
        for won in (0, 1)
    }
    totals = sample.participants.first().totals
    games, sides, tallies = [], [], []
    for match, pair in zip(matches, pairings, strict=True):
        win_probability = 1 / (1 + 10 ** ((strength[pair[1]] - strength[pair[0]]) / 400))
        boards = [[int(rng.random() < win_probability) for _ in tables] for _ in range(BOARDS)]
        for board, outcomes in enumerate(boards, 1):
            ranks = [[2 - won, 1 + won] for won in outcomes]
            tallies.append(Tally.from_board([players[version.pk] for version in pair], ranks))
            games += [
                (match.pk, board, game.table, results[game.table, won], game.replay_file.name, "")
                for game, won in zip(tables, outcomes, strict=True)
            ]
        first = sum(map(sum, boards))
        sides += [
            Participant(
                match=match,
                position=position,
                version=version,
                bot_id=version.bot_id,
                rank=1 + (wins < BOARDS),
                wins=wins,
                faults=int(rng.random() < 0.01),
                totals=totals,
            )
            for position, (version, wins) in enumerate(
                zip(pair, [first, 2 * BOARDS - first], strict=True)
            )
        ]
    Participant.objects.bulk_create(sides)
    # A million model instances would take minutes.
    columns = 'match_id, board, "table", result, replay_file, log_file'
    with connection.cursor() as cursor:
        insert = f"INSERT INTO {Game._meta.db_table} ({columns}) VALUES (%s, %s, %s, %s, %s, %s)"
        cursor.executemany(insert, games)
    return merge_tallies(tallies)


def _make_points_tally(tally: Tally) -> PointsTally:
    """Ten deals a board, in which the first player's lead grows with its share of the wins."""
    lead = 500 * (tally.wins[0] - 2 * tally.boards) // tally.boards
    boards = (BoardPoints(10, [lead, (-1) ** n * 400], frozenset()) for n in range(tally.boards))
    return PointsTally.from_boards(tally.players, boards)


def _create_totals(tallies: list[Tally], ladder: Ladder, sample: Match) -> None:
    lineup = ladder.lineups.model
    lineup.objects.bulk_create(
        lineup(
            ladder=ladder,
            players=" ".join(map(str, tally.players)),
            tally=msgspec.json.encode(tally).decode(),
            points_tally=msgspec.json.encode(_make_points_tally(tally)).decode(),
        )
        for tally in tallies
    )
    players = {player.pk: player for player in ladder.players.all()}
    head_to_heads = []
    for (first, second), boards, (wins,), _ in tallies:
        for one, other, half_wins in [(first, second, wins), (second, first, 4 * boards - wins)]:
            players[one].boards_played += boards
            head_to_heads.append(
                HeadToHead(player_id=one, opponent_id=other, games=2 * boards, half_wins=half_wins)
            )
    HeadToHead.objects.bulk_create(head_to_heads, batch_size=5000)
    style = msgspec.to_builtins(sum([sample.participants.first().stats] * 5, Stats()))
    RatedPlayer.objects.bulk_update(players.values(), ["boards_played"], batch_size=200)
    ladder.players.update(totals=style)
    Ladder.objects.filter(pk=ladder.pk).update(games=2 * sum(tally.boards for tally in tallies))
