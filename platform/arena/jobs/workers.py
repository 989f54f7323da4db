"""Worker tokens, worker registration, and what the connected workers can run."""

from collections.abc import Iterable
from datetime import timedelta

import msgspec
from django.db.models import Sum
from django.utils import timezone

from arena.accounts import tokens
from arena.common.exceptions import UserError
from arena.jobs.models import Worker, WorkerToken
from matches.worker.protocol import WorkerInfo

# `seen_at` is updated at most this often, which saves a write on most claims.
SEEN_AT_PRECISION = timedelta(seconds=1)


def issue_token(name: str) -> str:
    """Create or replace the token with this name, and return its secret."""
    secret = tokens.new_secret("spar_worker")
    WorkerToken.objects.update_or_create(
        name=name, defaults={"digest": tokens.hash_secret(secret), "revoked_at": None}
    )
    return secret


def issue_new_token(name: str) -> str:
    """Like `issue_token`, but never replace a token that still works."""
    if not 0 < len(name) <= 100:
        raise UserError("A token's name must have 1 to 100 characters.", field="name")
    if WorkerToken.objects.filter(name=name, revoked_at=None).exists():
        raise UserError(
            f"A token named {name} already exists. Revoke it, or choose another name.", "name"
        )
    return issue_token(name)


def revoke_token(name: str) -> bool:
    return bool(WorkerToken.objects.filter(name=name).update(revoked_at=timezone.now()))


def find_token(secret: str) -> WorkerToken | None:
    return WorkerToken.objects.filter(digest=tokens.hash_secret(secret), revoked_at=None).first()


def register_worker(token: WorkerToken, info: WorkerInfo) -> Worker:
    """Create or update a worker's row from its own description, and mark it as connected."""
    fields = msgspec.structs.asdict(info) | {"has_quit": False}
    worker, _ = Worker.objects.get_or_create(token=token, name=fields.pop("name"), defaults=fields)
    now = timezone.now()
    has_changed = any(getattr(worker, name) != value for name, value in fields.items())
    if has_changed or now - worker.seen_at > SEEN_AT_PRECISION:
        Worker.objects.filter(pk=worker.pk).update(seen_at=now, **fields)
        vars(worker).update(fields)
    return worker


def count_slots() -> int:
    """Return how many matches the connected workers can play at once."""
    return Worker.objects.connected().aggregate(total=Sum("slots"))["total"] or 0


def get_languages() -> dict[str, list[str]]:
    """Return the languages in which connected workers can run uploads, with their versions."""
    return _collect_languages(Worker.objects.connected())


def _collect_languages(workers: Iterable[Worker]) -> dict[str, list[str]]:
    found: dict[str, set[str]] = {}
    for worker in workers:
        for language, version in worker.toolchains.items() if worker.sandbox else ():
            found.setdefault(language, set()).add(version)
    return {language: sorted(versions) for language, versions in found.items()}


def get_upload_blocked_reason(language: str | None = None) -> str:
    """Return why uploads are rejected and how to fix that, or an empty string if they are not.

    While no worker is connected, an upload is accepted and waits, since it may be able to run.
    """
    connected = list(Worker.objects.connected())
    if not connected:
        return ""
    if not any(worker.sandbox for worker in connected):
        return (
            "This arena has no working sandbox, so it can run only house bots. "
            f"The operator needs to fix this problem: {connected[0].problem}"
        )
    if language is not None and language not in (known := _collect_languages(connected)):
        return (
            f"No worker of this arena supports {language}. "
            f"The supported languages are: {', '.join(sorted(known))}. "
            "The operator can run `spar doctor` on a worker to see how to add more."
        )
    return ""
