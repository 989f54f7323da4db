"""Finds the versions whose source is identical to a starter, a house bot or someone else's bot."""

from collections.abc import Iterable

from arena.bots.fingerprints import UNREADABLE, get_starter_fingerprints
from arena.bots.models import Version


def get_source_key(version: Version) -> str:
    """Return what identical sources share. The digest stands in for a missing fingerprint."""
    return version.digest if version.fingerprint in ("", UNREADABLE) else version.fingerprint


def find_originals(version_ids: Iterable[int | None]) -> dict[int, str]:
    """Name the original of each version that is a copy, by the version's id.

    The original is a starter, a house bot, or else the first upload of that source. Uploaders are
    compared, not owners, so that sharing a bot afterwards does not remove the label.
    """
    wanted = set(filter(None, version_ids))
    known = Version.objects.filter(pk__in=wanted).exclude(fingerprint__in=["", UNREADABLE])
    same = Version.objects.filter(fingerprint__in=known.values("fingerprint"))
    rows = same.order_by("-bot__house", "pk").values_list(
        "pk", "fingerprint", "bot__name", "uploader"
    )
    first_uploads: dict[str, tuple[str, int | None]] = {}
    starters, originals = get_starter_fingerprints(), {}
    for pk, fingerprint, bot, uploader in rows:
        first_bot, first_uploader = first_uploads.setdefault(fingerprint, (bot, uploader))
        if fingerprint in starters:
            originals[pk] = f"the {starters[fingerprint]} starter"
        elif bot != first_bot and uploader != first_uploader:
            originals[pk] = first_bot
    return {pk: original for pk, original in originals.items() if pk in wanted}
