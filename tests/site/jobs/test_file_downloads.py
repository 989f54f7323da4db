"""A job whose file the site cannot serve must not block the queue."""

import pytest
from django.core.files.storage import default_storage

from arena.jobs.models import Job
from tests.site import factories

pytestmark = pytest.mark.django_db


def work_with_broken_storage(monkeypatch, error):
    factories.upload("stranded", factories.make_user())

    def fail_to_open(name):
        raise error

    monkeypatch.setattr(default_storage, "open", fail_to_open)
    with factories.open_job_loop() as job_loop:
        job_loop.is_shutting_down = lambda: Job.objects.get().attempt >= 3
        job_loop.run()
    return Job.objects.get()


@pytest.mark.parametrize("error", [PermissionError(13, "Permission denied"), ValueError("a bug")])
def test_a_file_that_cannot_be_served_fails_its_job_where_the_operator_sees_it(monkeypatch, error):
    job = work_with_broken_storage(monkeypatch, error)
    assert (job.attempt, job.failures) == (1, 1)


def test_a_storage_outage_counts_no_failure_and_is_not_retried_at_once(monkeypatch):
    job = work_with_broken_storage(monkeypatch, ConnectionError("no answer"))
    assert (job.attempt, job.failures, job.state) == (1, 0, Job.State.WAITING)
