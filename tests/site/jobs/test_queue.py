import threading
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from arena.jobs import leases, queue
from arena.jobs.handlers import HANDLERS
from arena.jobs.models import FairShareUsage, Job, Priority, Worker
from matches.worker.protocol import JOB_KINDS
from tests.site.factories import make_worker
from tests.site.jobs.helpers import add_job, claim_all, expire_leases

pytestmark = pytest.mark.django_db


def test_the_slot_for_uploads_takes_nothing_else():
    add_job(1, priority=Priority.TOURNAMENT)
    add_job(2, priority=Priority.UPLOAD)
    assert claim_all(make_worker(), uploads_only=True) == [2]


def test_an_older_worker_gets_only_jobs_for_its_languages_and_processor():
    add_job(1, needs="built:x86_64 go")
    add_job(2, needs="built:aarch64 go")
    add_job(3)
    assert claim_all(make_worker("plain")) == [3]
    assert queue.get_blocked_reason(Job.objects.filter(subject=1)) == (
        "No connected worker supports go. The job will start when one connects."
    )
    assert claim_all(make_worker("gopher", languages=["go"])) == [1]
    assert "a newer release of Spar" in queue.get_blocked_reason(Job.objects.filter(subject=2))
    assert claim_all(make_worker("newer", languages=["go"], system="x86_64, Linux")) == [2]


def test_a_worker_gets_only_the_kinds_of_job_that_it_knows():
    later = add_job(1)
    later.update(kind="table")
    add_job(2)
    assert claim_all(make_worker("builder", kinds=["build"])) == []
    assert claim_all(make_worker("older")) == [2]
    assert "supports table jobs" in queue.get_blocked_reason(later)
    assert claim_all(make_worker("newer", kinds=["play", "table"])) == [1]


def test_a_worker_of_this_release_knows_every_kind_of_job():
    assert set(JOB_KINDS) == set(HANDLERS)


def test_a_worker_without_a_sandbox_gets_house_bots_only():
    uploaded = add_job(1)
    add_job(2, house_only=True)
    assert claim_all(make_worker(sandbox="")) == [2]
    assert "No worker with a sandbox" in queue.get_blocked_reason(uploaded)


def test_a_jobs_position_follows_claims_and_pauses():
    first, second, urgent = add_job(1), add_job(2), add_job(3, priority=Priority.UPLOAD)
    assert [queue.get_position(job) for job in (urgent, first, second)] == [1, 2, 3]
    leases.claim(make_worker())
    assert [queue.get_position(job) for job in (urgent, first, second)] == [0, 1, 2]
    first.update(paused=True)
    assert [queue.get_position(job) for job in (first, second)] == [None, 1]


def test_a_silent_workers_job_goes_to_another_and_the_first_is_superseded():
    add_job(1)
    first = leases.claim(make_worker("first"))
    expire_leases()
    second = leases.claim(make_worker("second"))
    assert (second.attempt, second.failures) == (2, 1)
    assert not leases.renew(first)
    leases.hand_back(first)
    leases.fail(first, "too late")
    job = Job.objects.get()
    assert (job.state, job.worker.name, job.failures) == ("running", "second", 1)


def test_an_expired_lease_can_be_renewed_if_nobody_claimed_the_job():
    add_job(1)
    job = leases.claim(make_worker())
    expire_leases()
    assert leases.renew(job)
    assert leases.claim(make_worker("other")) is None


def test_an_outage_does_not_count_as_a_failure():
    add_job(1)
    leases.claim(make_worker())
    Worker.objects.update(seen_at=timezone.now() - timedelta(days=1))
    expire_leases()
    assert Job.objects.values_list("state", "failures").get() == ("waiting", 0)


def test_a_lease_that_expired_while_the_database_was_down_does_not_count_as_a_failure():
    add_job(1)
    leases.claim(make_worker())
    Job.objects.update(lease_until=timezone.now() - timedelta(minutes=1))
    leases.requeue_expired()
    assert Job.objects.values_list("state", "failures").get() == ("waiting", 0)


def test_handing_a_job_back_counts_no_failure_and_refunds_its_time():
    add_job(1)
    leases.hand_back(leases.claim(make_worker()))
    assert Job.objects.values_list("state", "failures").get() == ("waiting", 0)
    assert set(FairShareUsage.objects.values_list("finish", flat=True)) == {0}


def test_a_job_that_keeps_failing_is_not_claimed_until_it_is_retried(settings):
    jobs, worker = add_job(1), make_worker()
    for _ in range(settings.SPAR_JOB_FAILURES):
        jobs.update(not_before=timezone.now())
        leases.fail(leases.claim(worker), "the host is on fire")
    jobs.update(not_before=timezone.now())
    assert jobs.values_list("state", "error").get() == ("parked", "the host is on fire")
    assert claim_all(worker) == []
    assert "retry" in queue.get_blocked_reason(jobs)
    assert queue.retry(jobs) == 1
    assert claim_all(worker) == [1]


@pytest.mark.django_db(transaction=True)
def test_workers_that_claim_together_never_get_the_same_job():
    for subject in range(40):
        add_job(subject)
    claimed = []

    def claim_in_thread(worker):
        claimed.extend(claim_all(worker))
        connection.close()

    threads = [
        threading.Thread(target=claim_in_thread, args=[make_worker(f"w{n}")]) for n in range(4)
    ]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert sorted(claimed) == list(range(40))
