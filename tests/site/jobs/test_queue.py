import threading
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from arena.jobs import leases, queue
from arena.jobs.models import FairShareUsage, Job, Priority, Worker
from tests.site.factories import make_worker

pytestmark = pytest.mark.django_db


def add(subject, user_id=1, priority=Priority.ROUTINE, needs="python", **fields):
    fields = {"house_only": False, "seconds": 4} | fields
    queue.build_job(
        "play", subject, needs=[needs], priority=priority, account_user_id=user_id, **fields
    ).save()
    return Job.objects.filter(subject=subject)


def served(worker, **options):
    return [job.subject for job in iter(lambda: leases.claim(worker, **options), None)]


def lapse():
    Job.objects.update(lease_until=timezone.now() - timedelta(seconds=1))
    leases.requeue_expired()


def test_the_slot_for_uploads_takes_nothing_else():
    add(1, priority=Priority.TOURNAMENT)
    add(2, priority=Priority.UPLOAD)
    assert served(make_worker(), uploads_only=True) == [2]


def test_a_job_goes_only_to_a_worker_with_its_languages_and_processor():
    add(1, needs="go x86_64")
    add(2, needs="go aarch64")
    add(3)
    assert served(make_worker("plain")) == [3]
    assert served(make_worker("gopher", languages=["go"])) == [1]
    assert queue.get_blocked_reason(Job.objects.filter(subject=2)) == (
        "No connected worker has aarch64 and go. It waits for one."
    )


def test_a_worker_without_a_sandbox_gets_house_bots_only():
    stranger = add(1)
    add(2, house_only=True)
    assert served(make_worker(sandbox="")) == [2]
    assert "No worker with a sandbox" in queue.get_blocked_reason(stranger)


def test_a_job_knows_its_place_in_the_queue():
    first, second, urgent = add(1), add(2), add(3, priority=Priority.UPLOAD)
    assert [queue.get_position(job) for job in (urgent, first, second)] == [1, 2, 3]
    leases.claim(make_worker())
    assert [queue.get_position(job) for job in (urgent, first, second)] == [0, 1, 2]
    first.update(paused=True)
    assert [queue.get_position(job) for job in (first, second)] == [None, 1]


def test_a_silent_workers_job_goes_to_another_and_the_first_is_superseded():
    add(1)
    first = leases.claim(make_worker("first"))
    lapse()
    second = leases.claim(make_worker("second"))
    assert (second.attempt, second.failures) == (2, 1)
    assert not leases.renew(first)
    leases.hand_back(first)
    leases.fail(first, "too late")
    job = Job.objects.get()
    assert (job.state, job.worker.name, job.failures) == ("running", "second", 1)


def test_a_lease_that_ran_out_is_taken_up_again_if_nobody_claimed_the_job():
    add(1)
    job = leases.claim(make_worker())
    lapse()
    assert leases.renew(job)
    assert leases.claim(make_worker("other")) is None


def test_an_outage_costs_no_attempt():
    add(1)
    leases.claim(make_worker())
    Worker.objects.update(seen_at=timezone.now() - timedelta(days=1))
    lapse()
    assert Job.objects.values_list("state", "failures").get() == ("waiting", 0)


def test_a_lease_that_ran_out_while_the_database_was_down_costs_no_attempt():
    add(1)
    leases.claim(make_worker())
    Job.objects.update(lease_until=timezone.now() - timedelta(minutes=1))
    leases.requeue_expired()
    assert Job.objects.values_list("state", "failures").get() == ("waiting", 0)


def test_a_hand_back_costs_neither_an_attempt_nor_a_share():
    add(1)
    leases.hand_back(leases.claim(make_worker()))
    assert Job.objects.values_list("state", "failures").get() == ("waiting", 0)
    assert set(FairShareUsage.objects.values_list("finish", flat=True)) == {0}


def test_a_job_that_keeps_failing_is_parked_until_it_is_retried(settings):
    jobs, worker = add(1), make_worker()
    for _ in range(settings.SPAR_JOB_FAILURES):
        jobs.update(not_before=timezone.now())
        leases.fail(leases.claim(worker), "the host is on fire")
    jobs.update(not_before=timezone.now())
    assert jobs.values_list("state", "error").get() == ("parked", "the host is on fire")
    assert served(worker) == []
    assert "retry" in queue.get_blocked_reason(jobs)
    assert queue.retry(jobs) == 1
    assert served(worker) == [1]


@pytest.mark.django_db(transaction=True)
def test_workers_that_claim_together_never_get_the_same_job():
    for subject in range(40):
        add(subject)
    claimed = []

    def claim_all(worker):
        claimed.extend(served(worker))
        connection.close()

    threads = [threading.Thread(target=claim_all, args=[make_worker(f"w{n}")]) for n in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert sorted(claimed) == list(range(40))
