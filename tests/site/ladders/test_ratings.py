from itertools import combinations
from random import Random

import pytest
from django.db import connection, transaction

from arena.games import lifecycle
from arena.ladders.models import HeadToHead, Ladder
from arena.ladders.ratings import refit, running_totals, seeding
from arena.ladders.tasks import advance_ladders, prepare_ladders
from ranking.rating import MIN_ESTABLISHED_BOARDS
from spades import Rules
from tests.site import factories
from tests.site.ladders.ladder_helpers import (
    add_bot,
    capture_sql_verbs,
    get_bot,
    get_published_ratings,
    get_standings,
    open_ladder,
    play_rated_match,
    update_ladders,
)
from tests.site.ladders.reference_ratings import recompute_ratings


def test_provisional_bots_rank_above_the_anchor_if_no_other_rating_is_established(ladder, client):
    bot = add_bot(ladder, "mine")
    play_rated_match(ladder, bot, "house:rulebook", boards=MIN_ESTABLISHED_BOARDS - 1)
    rows = get_standings(client)
    assert list(rows) == ["mine", "house:rulebook", "house:random"]
    assert rows["house:rulebook"] == {
        **dict.fromkeys(["points", "points_low", "points_high"], 0),
        "copy_of": None,
        "rank": 2,
        "bot": "house:rulebook",
        "version": 1,
        "elo": 1500,
        "elo_low": 1500,
        "elo_high": 1500,
        "games": 58,
        "provisional": False,
    }
    mine = rows["mine"]
    assert mine["provisional"] and 1500 < mine["elo_low"] < mine["elo"] < mine["elo_high"]
    assert rows["house:random"]["elo"] == 1500 and rows["house:random"]["games"] == 0

    page = client.get("/ladders/classic/").text
    assert "Provisional: " not in page
    elo, low, high = (int(mine[key] + 0.5) for key in ("elo", "elo_low", "elo_high"))
    assert f"Elo {elo} (95%: {low} to {high})" in page and "Elo 1500 (fixed)" in page


def test_a_provisional_bot_is_listed_under_a_heading_after_the_established_ones(ladder, client):
    bot = add_bot(ladder, "mine")
    play_rated_match(ladder, "house:rulebook", "house:random", boards=MIN_ESTABLISHED_BOARDS)
    play_rated_match(ladder, bot, "house:rulebook", boards=MIN_ESTABLISHED_BOARDS - 1)
    assert list(get_standings(client)) == ["house:rulebook", "house:random", "mine"]
    for path in ("/", "/ladders/classic/"):
        assert "/bots/mine/" in client.get(path).text.partition("Provisional: ")[2]
    play_rated_match(ladder, bot, "house:rulebook")
    assert get_standings(client)["mine"]["rank"] == 1


@pytest.mark.parametrize("slug", ["classic", "three", "solo"])
def test_the_published_ratings_equal_a_fresh_fit_of_the_stored_games(db, slug):
    ladder = open_ladder(slug)
    add_bot(ladder, "mine")
    lineups = [
        ["mine", "house:rulebook", "house:random", "house:rulebook"],
        ["house:random", "mine", "house:rulebook", "house:random"],
        ["house:rulebook", "mine", "house:random", "house:rulebook"],
    ]
    for seed, lineup in enumerate(lineups):
        strategies = [
            factories.make_random_strategy(seed * 4 + side) for side in range(ladder.sides)
        ]
        play_rated_match(ladder, *lineup[: ladder.sides], boards=2, strategies=strategies)
    assert get_published_ratings(ladder) == recompute_ratings(ladder)
    assert Ladder.objects.get().games == 6 * ladder.sides


def test_a_match_is_counted_once_even_if_it_is_marked_as_untallied_again(ladder):
    match = play_rated_match(ladder, "house:rulebook", "house:random", boards=2)
    before = get_published_ratings(ladder)
    match.tallied = False
    match.save()
    play_rated_match(ladder, "house:rulebook", "house:random", boards=1)
    assert Ladder.objects.get().games == 6 and get_published_ratings(ladder) != before


def play_uncounted_match(ladder, *bots, **options):
    """Play a match without adding it to the running totals."""
    return factories.play_match(
        factories.make_match(*bots, rules=ladder.rules, venue=ladder.venue), **options
    )


def test_the_number_of_queries_to_count_a_batch_does_not_depend_on_its_size(ladder):
    bots = [add_bot(ladder, f"bot{number}") for number in range(6)]

    def count_queries(pairs):
        for pair in pairs:
            play_uncounted_match(ladder, *pair)
        verbs = capture_sql_verbs(lambda: running_totals.count_matches(ladder))
        assert not running_totals.get_untallied_matches()
        return len(verbs)

    count_queries([bots[:2]])
    # Each batch has line-ups that are new, and line-ups that have played before.
    assert count_queries([bots[:2], bots[1:3]]) == count_queries(combinations(bots, 2))


@pytest.mark.parametrize("slug", ["classic", pytest.param("solo", marks=pytest.mark.slow)])
def test_the_totals_do_not_depend_on_the_size_of_the_batches(db, monkeypatch, slug):
    ladder, random = open_ladder(slug), Random(slug)
    bots = [get_bot(ladder, "house:rulebook"), get_bot(ladder, "house:random")]
    bots.append(add_bot(ladder, "mine"))

    def play_matches():
        for seed in range(6):
            strategies = [
                factories.make_random_strategy(seed),
                factories.crashing_strategy,
                factories.sensible_strategy,
                factories.reckless_strategy,
            ]
            lineup = random.choices(bots, k=ladder.sides)
            yield play_uncounted_match(
                ladder, *lineup, strategies=random.sample(strategies, ladder.sides)
            )

    early = list(play_matches())
    running_totals.count_matches(ladder)
    for match in random.sample(early + list(play_matches()), 5):
        lifecycle.void_match(match, "A test.")

    def compute_totals(batch):
        monkeypatch.setattr(running_totals, "BATCH_SIZE", batch)
        with transaction.atomic():
            update_ladders()
            assert get_published_ratings(ladder) == recompute_ratings(ladder)
            players = {each.pk: (each.boards_played, each.stats) for each in ladder.players.all()}
            head_to_heads = set(
                HeadToHead.objects.values_list("player", "opponent", "games", "half_wins")
            )
            games = Ladder.objects.get().games
            transaction.set_rollback(True)
        return players, head_to_heads, games

    assert compute_totals(1) == compute_totals(100) and compute_totals(3)[2] == 7 * ladder.sides


@pytest.mark.parametrize("meanwhile", ["voided", "counted"])
def test_a_batch_that_changes_while_it_is_being_counted_is_retried(ladder, monkeypatch, meanwhile):
    bots = [get_bot(ladder, "house:rulebook"), get_bot(ladder, "house:random")]
    first, _ = play_uncounted_match(ladder, *bots), play_uncounted_match(ladder, *bots)
    original = running_totals._compute_changes

    def interleaved(*args):
        monkeypatch.undo()
        if meanwhile == "voided":
            lifecycle.void_match(first, "A test.")
        else:
            running_totals.count_matches(ladder, [first.pk])
        return original(*args)

    monkeypatch.setattr(running_totals, "_compute_changes", interleaved)
    assert running_totals.count_matches(ladder) == 0
    update_ladders()
    assert Ladder.objects.get().games == (2 if meanwhile == "voided" else 4)
    assert get_published_ratings(ladder) == recompute_ratings(ladder)


def test_the_fit_runs_outside_any_transaction(transactional_db, monkeypatch):
    ladder = open_ladder()
    inside, original = [], refit.fit
    monkeypatch.setattr(
        refit, "fit", lambda *args: inside.append(connection.in_atomic_block) or original(*args)
    )
    play_rated_match(ladder, "house:rulebook", "house:random")
    assert inside == [False]


def test_a_slower_schedulers_fit_does_not_replace_a_newer_one(ladder, monkeypatch):
    stale, original = Ladder.objects.get(), refit.fit

    def interleaved(*args):
        monkeypatch.undo()
        ratings = original(*args)
        play_rated_match(ladder, "house:random", "house:rulebook")
        return ratings

    play_rated_match(ladder, "house:rulebook", "house:random")
    stale.refresh_from_db()
    stale.players.update(elo=0)
    monkeypatch.setattr(refit, "fit", interleaved)
    refit.refit_ratings(stale)
    assert get_published_ratings(ladder) == recompute_ratings(ladder)


def test_an_idle_ladder_is_refitted_at_start_up_in_case_the_method_changed(ladder, monkeypatch):
    play_rated_match(ladder, "house:rulebook", "house:random", boards=2, winner=None)
    monkeypatch.setattr("ranking.elo.Z95", 3)
    assert get_published_ratings(ladder) != recompute_ratings(ladder)
    Ladder.objects.update(fit_seconds=0)
    prepare_ladders()
    advance_ladders()
    assert get_published_ratings(ladder) == recompute_ratings(ladder)


def test_a_postponed_refit_keeps_the_scheduler_awake(ladder):
    play_rated_match(ladder, "house:rulebook", "house:random")
    assert not advance_ladders()
    Ladder.objects.update(fit_seconds=3600)
    ladder.mark_changed()
    assert advance_ladders()


def test_seeding_uses_the_versions_elo_and_falls_back_to_the_bots(ladder, client):
    strong, unplayed = add_bot(ladder, "strong"), add_bot(ladder, "unplayed")
    play_rated_match(ladder, strong, "house:rulebook")
    elo = get_standings(client)["strong"]["elo"]
    first, second = strong.live_version, factories.make_version(strong)
    versions = [first, second, unplayed.live_version]
    for rules in (Rules(target=200), Rules.named("solo")):
        assert seeding.get_seeding_elos(versions, rules) == {first.pk: elo, second.pk: elo}
