"""Decides who gets the next free worker slot, by weighted fair queueing over a tree of accounts.

Every job but an upload or a table is charged to an account, whose name is its path in the tree:

    tournaments/user:7/venue:12    organisers share equally, and so do one organiser's tournaments
    placements/user:7              a new version's placement match
    other/reviews/user:7
    other/challenges/user:7
    other/ladders                  matchmaking already takes turns among the owners

The method is start-time fair queueing. An account has a virtual time, which advances by the
seconds of each job divided by the account's weight. At each level of the tree, the account that is
furthest behind is served. An account that had no work is moved up to the others first, so that it
cannot save up time and then occupy every worker.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import timedelta
from itertools import accumulate

from django.db.models import F, Value
from django.db.models.functions import Greatest
from django.utils import timezone

from arena.jobs.models import TABLE_PRIORITY, FairShareUsage, Priority

TOURNAMENTS, REVIEWS, LADDERS = "tournaments", "other/reviews", "other/ladders"
# Accounts that have work share their parent's time in these proportions. The default is 1.
# Reviews get most of "other", since a person is watching, and so take nothing from tournaments.
WEIGHTS = {TOURNAMENTS: 90, "placements": 5, "other": 5, REVIEWS: 8, "other/challenges": 3}


@dataclass(frozen=True)
class Turn:
    """The account to serve next."""

    account: str = ""
    # For each ancestor of the account, the virtual time that its busy children have reached.
    virtual_times: dict[str, float] = field(default_factory=dict)


def get_account_name(priority: int, user_id: int | None, venue_id: int | None = None) -> str:
    """Return the name of the account to charge. Work without a user is charged to the house."""
    user = "house" if user_id is None else f"user:{user_id}"
    match priority:
        case Priority.UPLOAD:
            return f"uploads/{user}"
        case Priority.TOURNAMENT:
            return f"{TOURNAMENTS}/{user}/venue:{venue_id}"
        case Priority.PLACEMENT:
            return f"placements/{user}"
        case Priority.REVIEW:
            return f"{REVIEWS}/{user}"
        case Priority.CHALLENGE:
            return f"other/challenges/{user}"
    return "tables" if priority == TABLE_PRIORITY else LADDERS


def choose_turn(waiting: Mapping[str, float]) -> Turn:
    """Choose the next account among those in `waiting`. A tie goes to the lowest value there."""
    children = _build_tree(sorted(waiting, key=waiting.__getitem__))
    account, virtual_times = "", {}
    while siblings := children[account]:
        usage = _load_usage(siblings) if len(siblings) > 1 else {}
        now = virtual_times[account] = max((start for start, _ in usage.values()), default=0.0)
        due = {name: max(now, usage[name][1]) if name in usage else now for name in siblings}
        account = min(due, key=due.__getitem__)
    return Turn(account, virtual_times)


def charge_estimate(turn: Turn, account: str, seconds: float) -> None:
    """Charge a job's expected seconds, so that workers which claim together serve different people.

    `account` differs from `turn.account` if other workers have claimed that one's jobs meanwhile.
    Each row is written by itself, outside any transaction, because every claim needs these rows.
    """
    for name in _walk_path(account):
        start = Greatest(F("finish"), Value(turn.virtual_times.get(_get_parent(name), 0.0)))
        change = {
            "start": start,
            "finish": start + seconds / _get_weight(name),
            "used_at": timezone.now(),
        }
        row = FairShareUsage.objects.filter(pk=name)
        if not row.update(**change):
            FairShareUsage.objects.bulk_create([FairShareUsage(pk=name)], ignore_conflicts=True)
            row.update(**change)


def adjust_charge(account: str, seconds: float) -> None:
    """Charge what a job took beyond its expected seconds, or refund what it did not take."""
    for name in _walk_path(account):
        FairShareUsage.objects.filter(pk=name).update(
            finish=F("finish") + seconds / _get_weight(name)
        )


def compute_share(account: str, others: Iterable[str]) -> float:
    """Return the fraction of the workers' time that an account gets while `others` have work."""
    children, share, parent = _build_tree([account, *others]), 1.0, ""
    for name in _walk_path(account):
        share *= _get_weight(name) / sum(map(_get_weight, children[parent]))
        parent = name
    return share


def was_served(account: str, within: timedelta) -> bool:
    return FairShareUsage.objects.filter(pk=account, used_at__gt=timezone.now() - within).exists()


def _load_usage(names: Iterable[str]) -> dict[str, tuple[float, float]]:
    """Return the virtual start and finish times of each account's latest job."""
    rows = FairShareUsage.objects.filter(pk__in=names).values_list("pk", "start", "finish")
    return {name: (start, finish) for name, start, finish in rows}


def _build_tree(accounts: Iterable[str]) -> defaultdict[str, list[str]]:
    """Map each account to its children, in order of first appearance. The root is ""."""
    children: defaultdict[str, list[str]] = defaultdict(list)
    for name in dict.fromkeys(name for account in accounts for name in _walk_path(account)):
        children[_get_parent(name)].append(name)
    return children


def _get_parent(name: str) -> str:
    return name.rpartition("/")[0]


def _get_weight(name: str) -> int:
    return WEIGHTS.get(name, 1)


def _walk_path(account: str) -> Iterator[str]:
    """Yield `a`, `a/b` and `a/b/c` for the account `a/b/c`."""
    return accumulate(account.split("/"), lambda parent, part: f"{parent}/{part}")
