"""Review jobs: who gets them and when, what the site accepts, and when reviews are deleted."""

from datetime import timedelta
from importlib import metadata

import msgspec
import pytest
from django.utils import timezone

from arena.games.models import Match
from arena.jobs import leases
from arena.jobs.handlers import InvalidResult
from arena.jobs.models import Job, Priority
from arena.operations import backup, retention
from arena.reviews import jobs
from arena.reviews.models import GameReview, ReviewedRound
from arena.tables.services import tries
from matches.worker import service
from matches.worker.options import WorkerOptions
from spades import Rules
from tests.site import factories
from tests.site.factories import make_user, make_worker
from tests.site.jobs.test_fair_share import add_jobs, measure_shares
from tests.site.reviews.helpers import (
    KINDS,
    finish_rounds,
    get_url,
    make_result,
    play_at_table,
    play_games,
)
from tests.site.tables import helpers as tables
from tests.site.tables.helpers import make_client

pytestmark = pytest.mark.django_db


def ask(client, game):
    make_worker(kinds=KINDS)
    assert client.post(get_url(game)).status_code == 202
    return get_url(game)


@pytest.mark.parametrize("rule_set", ["blind-nil", "two"])
def test_a_real_worker_without_a_sandbox_reviews_a_game(client, settings, rule_set):
    settings.SPAR_REVIEW_EFFORT = 0.01
    rules = Rules.from_dict(Rules.named(rule_set).to_dict() | {"max_rounds": 1})
    bots = [factories.make_bot(f"bot{side}") for side in range(len(rules.sides))]
    match = factories.play_match(factories.make_match(*bots, rules=rules))
    url = ask(client, match.games.first())
    assert factories.run_queued_jobs(sandbox="", kinds=KINDS) == 1
    status = client.get(url).json()
    assert status["state"] == "done"
    assert all(player["decisions"] for player in status["review"]["players"])


def test_a_game_that_a_fault_cut_short_is_reviewed(client, settings):
    def crash_in_play(request):
        assert request["type"] != "play"
        return factories.sensible_strategy(request)

    settings.SPAR_REVIEW_EFFORT = 0.01
    match = factories.make_match(factories.make_bot("one"), factories.make_bot("two"))
    factories.play_match(match, strategies=[factories.sensible_strategy, crash_in_play])
    url = ask(client, match.games.first())
    factories.run_queued_jobs(kinds=KINDS)
    assert "bid" in {each["type"] for each in client.get(url).json()["review"]["decisions"]}


def test_a_last_round_with_no_move_does_not_fail_the_review(client, settings):
    def crash_in_round_two(request):
        assert request.get("round") != 2
        return factories.sensible_strategy(request)

    settings.SPAR_REVIEW_EFFORT = 0.01
    match = factories.make_match(
        factories.make_bot("one"), factories.make_bot("two"), rules=Rules(max_rounds=2)
    )
    game = factories.play_match(match, strategies=[crash_in_round_two] * 2).games.first()
    assert not game.read_replay().rounds[1].actions
    url = ask(client, game)
    finish_rounds(1)
    factories.run_queued_jobs(kinds=KINDS)
    assert client.get(url).json()["state"] == "done"


def test_a_try_is_judged_as_the_same_moves_were_in_the_original_game(client, settings):
    settings.SPAR_REVIEW_EFFORT = 0.01
    table = play_at_table(client)
    attempt = tables.play_to_the_end(tries.start_try(tables.get_player_at(table, 0), table, 1, 0))
    urls = [ask(client, game) for game in (table, attempt)]
    jobs.get_jobs().filter(details__round=2).delete()
    factories.run_queued_jobs(kinds=KINDS)
    original, tried = (client.get(url).json()["review"] for url in urls)
    assert tried["decisions"] == original["decisions"]
    assert tried["rounds"] == original["rounds"]


def test_older_workers_and_those_without_numpy_get_no_review(client, monkeypatch, tmp_path):
    def find_nothing(name):
        raise metadata.PackageNotFoundError(name)

    monkeypatch.setattr(service.packages, "toolchains", lambda sandbox: {})
    options = WorkerOptions("http://localhost", "-", "memory://", "new", "none", 1, str(tmp_path))
    ask(client, play_games()[0])
    assert leases.claim(make_worker("old")) is None
    assert leases.claim(make_worker("new", kinds=service.collect_worker_info(options).kinds))
    for get_version in (find_nothing, lambda name: "1.26.4"):
        monkeypatch.setattr(metadata, "version", get_version)
        kinds = service.collect_worker_info(options).kinds
        assert ("play" in kinds, leases.claim(make_worker("bare", kinds=kinds))) == (True, None)


def test_a_long_game_keeps_few_rounds_in_the_queue_and_lets_a_later_game_pass(client, monkeypatch):
    monkeypatch.setattr(jobs, "ROUNDS_QUEUED", 3)
    long, short = ask(client, play_games(rounds=7)[0]), ask(client, play_games(rounds=1)[0])
    worker = make_worker(kinds=KINDS)
    claimed = iter(lambda: leases.claim(worker), None)
    assert [job.details["round"] for job in claimed] == [1, 1, 2, 3]
    finish_rounds()
    assert [client.get(url).json()["rounds_done"] for url in (long, short)] == [7, 1]


def test_reviews_get_most_of_the_ladders_time_and_none_of_a_tournaments():
    def measure(prefix, job_count):
        shares = measure_shares(job_count)
        return sum(share for account, share in shares.items() if account.startswith(prefix))

    for user in range(200):
        add_jobs(Priority.REVIEW, user, seconds=3)
    add_jobs(Priority.ROUTINE, count=20, seconds=6)
    assert measure("other/reviews/", 51) == pytest.approx(8 / 9, abs=0.03)
    add_jobs(Priority.TOURNAMENT, count=60, seconds=6)
    assert measure("tournaments/", 60) == pytest.approx(90 / 95, abs=0.02)


def test_one_persons_many_reviews_do_not_hold_up_anothers():
    *many, last = play_games(boards=2)
    greedy = make_client(make_user("greedy"))
    for game in many:
        ask(greedy, game)
    ask(make_client(make_user("modest")), last)
    worker = make_worker(kinds=KINDS)
    subjects = [leases.claim(worker).subject for _ in range(2)]
    assert GameReview.objects.get(game=last).pk in subjects


FORGERIES = {
    "not of round 1": lambda part: setattr(part.outlook, "round", 2),
    "for each side and position": lambda part: part.outlook.chances[0].pop(),
    "chance that is not from 0 to 1": lambda part: part.outlook.chances[0].__setitem__(0, 2),
    "value of luck": lambda part: part.outlook.luck.pop(),
    "no such decision": lambda part: setattr(part.decisions[0], "index", 99),
    "repeated or out of order": lambda part: part.decisions.append(part.decisions[0]),
    "differs from the replay": lambda part: setattr(part.decisions[0], "played", "<b>"),
    "not those of the legal actions": lambda part: part.decisions[0].values.pop(),
    "not the first of the values": lambda part: setattr(part.decisions[0], "best", "AS"),
    "out of range": lambda part: setattr(part.decisions[0], "loss", 1e308),
    "Expected `float`": lambda part: setattr(part.decisions[0], "loss", float("nan")),
    "Invalid enum value": lambda part: setattr(part.decisions[0], "mark", "genius"),
}


def test_a_result_that_does_not_fit_the_replay_is_rejected(client):
    ask(client, play_games(rounds=1)[0])
    job = Job.objects.get()
    for message, forge in FORGERIES.items():
        forge(part := make_result(job))
        with pytest.raises(InvalidResult, match=message):
            factories.deliver_result(job, msgspec.json.encode(part))
    for body in (b"", b"\xff", b"[" * 100_000):
        with pytest.raises(InvalidResult):
            factories.deliver_result(job, body)
    assert not ReviewedRound.objects.exists()


def test_a_failed_review_keeps_its_rounds_and_can_be_retried(client, admin_client, settings):
    settings.SPAR_JOB_FAILURES = 1
    game = play_games()[0]
    url = ask(client, game)
    finish_rounds(1)
    leases.fail(leases.claim(make_worker(kinds=KINDS)), "MemoryError")
    status = client.get(url).json()
    assert (status["state"], status["rounds_done"]) == ("failed", 1)
    assert "MemoryError" not in status["message"]
    assert f"Round 2 of the review of {game}" in admin_client.get("/status/").text
    assert client.post(url).json()["state"] == "running"
    assert leases.claim(make_worker(kinds=KINDS)).details == {"round": 2}


def test_a_review_and_its_jobs_are_deleted_with_the_replay(client):
    table = play_at_table(client)
    games = [play_games(kind=kind)[0] for kind in (Match.Kind.LADDER, Match.Kind.TOURNAMENT)]
    for game in (table, *games):
        ask(client, game)
    finish_rounds(1)
    Match.objects.update(finished_at=timezone.now() - timedelta(days=91))
    tables.age(table, days=91)
    retention.delete_expired_data()
    kept = GameReview.objects.get(game=games[1])
    assert ReviewedRound.objects.get().review == GameReview.objects.get() == kept
    assert Job.objects.get().subject == kept.pk


def test_a_stalled_review_is_dropped_after_a_day_and_an_operator_can_delete_one(admin_client):
    finished, stalled = play_games()
    urls = [ask(admin_client, finished)]
    finish_rounds()
    urls.append(ask(admin_client, stalled))
    GameReview.objects.update(updated_at=timezone.now() - timedelta(hours=25))
    retention.delete_expired_data()
    assert [admin_client.get(url).json()["state"] for url in urls] == ["done", "none"]
    assert not Job.objects.exists()

    review = GameReview.objects.get()
    assert str(finished) in admin_client.get(f"/admin/reviews/gamereview/{review.pk}/change/").text
    action = {"action": "discard", "_selected_action": review.pk}
    admin_client.post("/admin/reviews/gamereview/", action)
    assert admin_client.get(urls[0]).json()["state"] == "none"


@pytest.mark.django_db(transaction=True)
def test_a_review_goes_on_from_a_backup(client, monkeypatch, tmp_path):
    monkeypatch.setattr("arena.operations.backup.reader.DATA_DIR", tmp_path)
    url = ask(client, play_games()[0])
    finish_rounds(1)
    before = client.get(url).json()["review"]
    backup.take(tmp_path / "backup.tar")
    GameReview.objects.all().delete()
    backup.restore(tmp_path / "backup.tar", replace=True)
    assert client.get(url).json()["review"] == before
    finish_rounds()
    assert client.get(url).json()["state"] == "done"
