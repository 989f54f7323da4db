"""Who the workers are, and what they can do between them."""

from collections.abc import Iterable
from datetime import timedelta

import msgspec
from django.db.models import Sum
from django.utils import timezone

from arena.accounts import tokens
from arena.common.exceptions import UserError
from arena.jobs.models import Worker, WorkerToken
from matches.worker.protocol import WorkerInfo

# Saves a write on most claims.
FRESH = timedelta(seconds=1)


def issue_token(name: str) -> str:
    """A new secret under this name. One that the name had before stops working."""
    secret = tokens.new_secret("spar_worker")
    WorkerToken.objects.update_or_create(
        name=name, defaults={"digest": tokens.hash_secret(secret), "revoked_at": None}
    )
    return secret


def issue_new_token(name: str) -> str:
    if not 0 < len(name) <= 100:
        raise UserError("A token's name has 1 to 100 characters.", field="name")
    if WorkerToken.objects.filter(name=name, revoked_at=None).exists():
        raise UserError(
            f"A token is called {name} already. Revoke it, or pick another name.", "name"
        )
    return issue_token(name)


def revoke_token(name: str) -> bool:
    return bool(WorkerToken.objects.filter(name=name).update(revoked_at=timezone.now()))


def find_token(secret: str) -> WorkerToken | None:
    return WorkerToken.objects.filter(digest=tokens.hash_secret(secret), revoked_at=None).first()


def register_worker(token: WorkerToken, presence: WorkerInfo) -> Worker:
    facts = msgspec.structs.asdict(presence) | {"left": False}
    worker, _ = Worker.objects.get_or_create(token=token, name=facts.pop("name"), defaults=facts)
    now = timezone.now()
    if now - worker.seen_at > FRESH or any(getattr(worker, k) != v for k, v in facts.items()):
        Worker.objects.filter(pk=worker.pk).update(seen_at=now, **facts)
        vars(worker).update(facts)
    return worker


def count_slots() -> int:
    """How many matches the connected workers play at once."""
    return Worker.objects.connected().aggregate(total=Sum("slots"))["total"] or 0


def get_languages() -> dict[str, list[str]]:
    """The languages in which connected workers run uploads, each with the versions they have."""
    return _languages_of(Worker.objects.connected())


def _languages_of(workers: Iterable[Worker]) -> dict[str, list[str]]:
    found: dict[str, set[str]] = {}
    for worker in workers:
        for language, version in worker.toolchains.items() if worker.sandbox else ():
            found.setdefault(language, set()).add(version)
    return {language: sorted(versions) for language, versions in found.items()}


def get_upload_blocked_reason(language: str | None = None) -> str:
    """Why uploads are refused just now, and the mend; empty if they are not.

    With no worker connected nothing is known against an upload, so it is kept and waits.
    """
    present = list(Worker.objects.connected())
    if not present:
        return ""
    if not any(worker.sandbox for worker in present):
        return (
            "This arena has no working sandbox, so it plays house bots only. "
            f"Its operator can mend that: {present[0].trouble}"
        )
    if language is not None and language not in (known := _languages_of(present)):
        return (
            f"No worker of this arena has {language}. They have {', '.join(sorted(known))}. "
            "`spar doctor` on a worker tells its operator how to add more."
        )
    return ""
