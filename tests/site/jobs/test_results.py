"""What the job API does with valid, late, repeated and forged results."""

import msgspec
import pytest

from arena.games import lifecycle
from arena.games.models import Game, Match
from arena.jobs import workers
from arena.jobs.models import Job
from matches.worker.protocol import ClaimRequest
from tests.site import factories
from tests.site.jobs.helpers import expire_leases

pytestmark = pytest.mark.django_db


class WorkerClient:
    def __init__(self, client, name):
        self.client, self.name, self.token = client, name, workers.issue_token(name)

    def post(self, route, body=b""):
        headers = {"Authorization": f"Bearer {self.token}"}
        return self.client.post(f"/api/v1/worker/{route}", body, "text/plain", headers=headers)

    def claim(self):
        response = self.post(
            "claim/", msgspec.json.encode(ClaimRequest(factories.make_worker_info(self.name)))
        )
        return Job.objects.get(pk=response.json()["job"])

    def post_result(self, job, games):
        route = f"jobs/{job.pk}/{job.attempt}/result/?seconds=1.5"
        return self.post(route, factories.encode_result(games, logs=["first's log", ""]))


@pytest.fixture
def worker(client):
    return WorkerClient(client, "honest")


@pytest.fixture
def match():
    return factories.make_match(factories.make_bot("first"), factories.make_bot("second"), boards=2)


def play_games(job):
    return factories.play_job_games(job, [factories.sensible_strategy, factories.reckless_strategy])


def list_stored_files(settings):
    return sorted(path.name for path in settings.MEDIA_ROOT.rglob("*") if path.is_file())


def test_a_result_ends_its_job_and_its_match(worker, match):
    job = worker.claim()
    assert worker.post_result(job, play_games(job)).status_code == 204
    match.refresh_from_db()
    assert (match.state, match.boards_done, match.seconds) == ("finished", 2, 1.5)
    assert [(p.rank, p.wins, p.stats.games) for p in match.participants.all()] == [
        (1, 4, 4),
        (2, 0, 4),
    ]
    assert not Job.objects.exists()
    game = match.games.get(board=2, table=1)
    assert [(seat.name, seat.version) for seat in game.read_replay().seats[:2]] == [
        ("second", 1),
        ("first", 1),
    ]
    assert game.read_logs() == ["", "first's log", "", "first's log"]


def test_a_result_posted_twice_counts_once(worker, match, settings):
    job = worker.claim()
    played = play_games(job)
    worker.post_result(job, played)
    files = list_stored_files(settings)
    assert worker.post_result(job, played).status_code == 409
    assert (Game.objects.count(), list_stored_files(settings)) == (4, files)


def test_a_late_result_counts_if_nobody_else_claimed_the_job(worker, match):
    job = worker.claim()
    expire_leases()
    assert worker.post_result(job, play_games(job)).status_code == 204
    assert Match.objects.get().state == "finished"


def test_a_superseded_attempt_changes_nothing_and_the_retry_keeps_the_seed(client, worker, match):
    job = worker.claim()
    played = play_games(job)
    expire_leases()
    other = WorkerClient(client, "other")
    again = other.claim()
    assert worker.post_result(job, played).status_code == 409
    assert worker.post_result(again, played).status_code == 409
    assert not Game.objects.exists()
    assert other.post_result(again, played).status_code == 204


def test_the_result_of_a_cancelled_match_is_not_accepted(worker, match):
    job = worker.claim()
    played = play_games(job)
    assert lifecycle.cancel_match(match, "No longer needed.")
    assert worker.post_result(job, played).status_code == 409
    assert not Game.objects.exists()


def swap_cards(played):
    deck = played[-1].rounds[0].deck
    deck[0], deck[1] = deck[1], deck[0]


def swap_bots(played):
    for seat in played[-1].seats:
        seat.bot = 1 - seat.bot


FORGERIES = {
    "a stacked deck": swap_cards,
    "given deals": lambda played: setattr(played[-1], "given_deals", True),
    "swapped bots": swap_bots,
    "a better score": lambda played: played[-1].result.scores.__setitem__(0, 999),
    "the loser on top": lambda played: played[-1].result.ranks.reverse(),
    "a game left out": lambda played: played.pop(),
    "a game twice": lambda played: played.append(played[0]),
    "a card left out": lambda played: played[-1].rounds[0].actions.pop(),
    "another seed": lambda played: setattr(played[-1].match, "seed", "chosen"),
}


@pytest.mark.parametrize("forge", FORGERIES.values(), ids=FORGERIES)
def test_a_forged_result_is_rejected_and_nothing_is_stored(worker, match, settings, forge):
    job = worker.claim()
    played = play_games(job)
    forge(played)
    assert worker.post_result(job, played).status_code == 422
    assert (Game.objects.count(), list_stored_files(settings)) == (0, [])
    job.refresh_from_db()
    assert (job.state, job.failures) == ("waiting", 1)
    assert job.error.startswith("The result from honest was rejected: ")


@pytest.mark.parametrize("body", [b"\xff\xfe", b"{}", b"[" * 100_000, b'{"replay":1,"logs":[]}'])
def test_a_malformed_result_is_rejected(worker, match, body):
    job = worker.claim()
    assert worker.post(f"jobs/{job.pk}/1/result/?seconds=1", body).status_code == 422


def test_a_result_that_the_site_cannot_store_may_be_sent_again_at_no_cost(worker, match, settings):
    job, files = worker.claim(), settings.MEDIA_ROOT
    files.write_text("a file where the folder should be")
    assert worker.post_result(job, play_games(job)).status_code == 503
    assert Job.objects.values_list("state", "failures").get() == ("running", 0)
    files.unlink()
    assert worker.post_result(job, play_games(job)).status_code == 204


def test_a_revoked_token_is_rejected(worker, match):
    job = worker.claim()
    workers.revoke_token("honest")
    assert worker.post_result(job, play_games(job)).status_code == 401
    assert worker.post("claim/").status_code == 401


def test_a_worker_cannot_download_the_files_of_another_job(client, worker, match):
    job = worker.claim()
    secret = factories.upload("secret", factories.make_user())
    route = f"/api/v1/worker/jobs/{job.pk}/1/files/{secret.digest}/"
    response = client.get(route, headers={"Authorization": f"Bearer {worker.token}"})
    assert (response.status_code, response.json()["detail"]) == (404, "This job has no such file.")
