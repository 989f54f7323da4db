import pytest
from django.contrib.auth.models import AnonymousUser

from arena.bots.models import Check
from arena.games import game_times, lifecycle
from arena.games.models import Match, Venue
from arena.jobs import leases
from matches.clock import Clock
from matches.deals import seed_hash
from spades import RULE_SETS, Rules
from tests.site import factories

pytestmark = pytest.mark.django_db


@pytest.fixture
def bots():
    return [factories.make_bot(name, factories.make_user(name)) for name in ("north", "east")]


def get_board_ranges(match):
    jobs = lifecycle.get_jobs(match).order_by("pk")
    return [(job.details["first"], job.details["last"]) for job in jobs]


def deliver_one_board(bots, seconds):
    """Deliver the result of a new one-board match, as if its job took that long."""
    job = lifecycle.get_jobs(factories.make_match(*bots, rules=Rules(), boards=1)).get()
    games = factories.play_job_games(job, [factories.crashing_strategy] * 2)
    factories.deliver_result(job, factories.encode_result(games), seconds)


def test_a_match_shows_its_seed_only_once_it_is_over(bots):
    match = factories.make_match(*bots)
    assert (match.public_seed, len(match.seed)) == (None, 64)
    assert seed_hash(factories.play_match(match).public_seed) == match.seed_hash


def test_a_long_match_is_split_into_even_jobs_of_a_few_seconds(bots):
    assert get_board_ranges(factories.make_match(*bots, boards=66)) == [(1, 22), (23, 44), (45, 66)]


def test_slow_bots_get_one_board_per_job(bots):
    Check.objects.update(seconds_per_game=90)
    assert get_board_ranges(factories.make_match(*bots, boards=2)) == [(1, 1), (2, 2)]


def test_jobs_are_sized_by_what_earlier_ones_really_took(bots):
    for _ in range(6):
        deliver_one_board(bots, seconds=1.9)
    assert get_board_ranges(factories.make_match(*bots, rules=Rules(), boards=4)) == [
        (1, 2),
        (3, 4),
    ]


def test_a_short_job_can_lower_the_time_estimate_but_not_raise_it(bots):
    def estimate_after(seconds):
        deliver_one_board(bots, seconds)
        return game_times.estimate_match_board_seconds(
            [bot.live_version for bot in bots], Rules(), Clock()
        )

    assert estimate_after(0.8) == pytest.approx(0.2)
    assert estimate_after(0.05) == pytest.approx(0.1)


def test_boards_may_arrive_in_any_order(bots):
    match = factories.make_match(*bots, boards=40)
    first, last = lifecycle.get_jobs(match).order_by("pk")
    factories.deliver_result(
        last,
        factories.encode_result(
            factories.play_job_games(
                last, [factories.reckless_strategy, factories.sensible_strategy]
            )
        ),
    )
    match.refresh_from_db()
    assert (match.state, match.boards_done) == ("playing", 20)
    assert get_board_ranges(match) == [(first.details["first"], first.details["last"])]
    factories.play_match(match, winner=1)
    assert [(p.rank, p.wins) for p in match.participants.all()] == [(2, 0), (1, 80)]


def test_an_open_ended_match_waits_to_be_extended_or_finished(bots):
    match = factories.make_match(*bots, open_ended=True)
    assert not lifecycle.finish_match(match)
    factories.play_match(match, winner=None)
    assert (match.state, [p.rank for p in match.participants.all()]) == ("playing", [1, 1])
    stale = Match.objects.get()
    assert lifecycle.extend_match(match, 2)
    assert not lifecycle.extend_match(stale, 2)
    assert get_board_ranges(match) == [(2, 3)]
    assert lifecycle.finish_match(factories.play_match(match, winner=1))
    assert (match.state, [p.rank for p in match.participants.all()]) == ("finished", [2, 1])


def test_a_paused_match_is_not_claimed(bots):
    factories.make_match(*bots)
    lifecycle.pause_matches(Match.objects.all())
    assert leases.claim(factories.make_worker()) is None
    lifecycle.pause_matches(Match.objects.all(), False)
    assert leases.claim(factories.make_worker())


def test_a_voided_match_keeps_its_games_and_must_be_tallied_again(bots):
    match = factories.play_match(factories.make_match(*bots))
    Match.objects.update(tallied=True)
    assert lifecycle.void_match(match, "Collusion.")
    assert (match.state, match.tallied, match.games.count()) == ("void", False, 2)


@pytest.mark.parametrize("name", RULE_SETS)
def test_results_are_recorded_for_every_rule_set(name):
    rules = RULE_SETS[name].with_options(["max_rounds=1"])
    bots = [factories.make_bot(f"bot{side}") for side in range(len(rules.sides))]
    match = factories.play_match(factories.make_match(*bots, rules=rules, boards=2), winner=1)
    assert match.games.count() == 2 * len(bots)
    assert match.participants.get(rank=1).bot == bots[1]


def test_each_role_sees_only_the_matches_that_it_may_watch(bots):
    watcher, organiser, stranger = map(factories.make_user, ["watcher", "organiser", "stranger"])
    private = Venue.objects.create(name="Club", url="/", public=False)
    private.watchers.add(watcher)
    private.organisers.add(organiser)
    factories.make_match(*bots, label="public")
    factories.make_match(*bots, label="private", venue=private)
    factories.make_match(*bots, label="held", venue=private, held_back=True)
    factories.make_match(*bots, label="challenge", venue=None)

    def get_visible_labels(user):
        return sorted(Match.objects.visible_to(user).values_list("label", flat=True))

    assert get_visible_labels(AnonymousUser()) == get_visible_labels(stranger) == ["public"]
    assert get_visible_labels(watcher) == ["private", "public"]
    assert get_visible_labels(organiser) == ["held", "private", "public"]
    assert get_visible_labels(bots[0].owners.get()) == ["challenge", "public"]
