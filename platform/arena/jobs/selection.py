"""Chooses which waiting jobs a worker is offered first."""

from collections import defaultdict
from collections.abc import Iterable
from functools import reduce
from operator import or_

from django.db.models import Min, Q, QuerySet

from arena.jobs import fair_share, queue
from arena.jobs.models import Job, Priority, Worker

# A new season brings a placement match for every author. A claim compares only the accounts that
# are first in the queue, so that its cost does not grow with the arena.
ACCOUNTS_CONSIDERED = 20


def get_candidates(
    worker: Worker, *, uploads_only: bool
) -> tuple[list[QuerySet[Job]], fair_share.Turn]:
    """Return sets of jobs that the worker can run, best first, and the fair-share turn.

    Uploads go first, or else the account whose turn it is. The later sets are for when other
    workers have claimed the earlier ones meanwhile.
    """
    jobs = queue.get_claimable_jobs()
    if uploads_only:
        jobs = jobs.filter(priority=Priority.UPLOAD)
    groups = jobs.values_list("priority", "needs", "house_only", "kind").distinct()
    runnable = [group for group in groups if worker.can_run(*group[1:])]
    if not runnable:
        return [], fair_share.Turn()
    priorities = {priority for priority, *_ in runnable}
    jobs = jobs.filter(_match_groups(group[1:] for group in runnable))
    jobs = jobs.order_by(*queue.ORDER)
    if Priority.UPLOAD in priorities:
        return [jobs.filter(priority=Priority.UPLOAD), jobs], fair_share.Turn()

    first_keys, account_priorities = {}, {}
    for priority in priorities:
        for account, sort_key in _get_first_accounts(jobs, priority):
            first_keys[account], account_priorities[account] = sort_key, priority
    turn = fair_share.choose_turn(first_keys)
    same_priority = jobs.filter(priority=account_priorities.get(turn.account, Priority.ROUTINE))
    return [same_priority.filter(account=turn.account), same_priority, jobs], turn


def _match_groups(groups: Iterable[tuple[str, bool, str]]) -> Q:
    """Return a filter for jobs with one of these values of `needs`, `house_only` and `kind`."""
    all_needs = defaultdict(set)
    for needs, house_only, kind in groups:
        all_needs[house_only, kind].add(needs)
    return reduce(or_, (Q(house_only=h, kind=k, needs__in=n) for (h, k), n in all_needs.items()))


def _get_first_accounts(jobs: QuerySet[Job], priority: int) -> list[tuple[str, float]]:
    """Return the accounts that are first in the queue, each with its jobs' lowest sort key."""
    if priority == Priority.ROUTINE:
        return [(fair_share.LADDERS, float("inf"))]
    accounts = jobs.filter(priority=priority).values_list("account").annotate(first=Min("sort_key"))
    # A tournament's sort keys say nothing about its place among other tournaments.
    limit = None if priority == Priority.TOURNAMENT else ACCOUNTS_CONSIDERED
    return list(accounts.order_by("first")[:limit])
