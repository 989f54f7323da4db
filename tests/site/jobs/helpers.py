from datetime import timedelta

from django.utils import timezone

from arena.jobs import leases, queue
from arena.jobs.models import Job, Priority


def add_job(subject, user_id=1, priority=Priority.ROUTINE, needs="python", **fields):
    """Queue a job, and return a queryset of it."""
    fields = {"house_only": False, "seconds": 4} | fields
    queue.build_job(
        "play", subject, needs=[needs], priority=priority, account_user_id=user_id, **fields
    ).save()
    return Job.objects.filter(subject=subject)


def claim_all(worker, **options):
    """Claim every job that the worker can run, and return their subjects in order."""
    return [job.subject for job in iter(lambda: leases.claim(worker, **options), None)]


def expire_leases():
    Job.objects.update(lease_until=timezone.now() - timedelta(seconds=1))
    leases.requeue_expired()
