"""Make stored matches and match points agree with the standings. No published rank is changed."""

from typing import Any

from django.db import migrations
from django.db.models import F, Q

DECIDED_BY_SEED = "The match was still tied after its extra boards, so the better seed wins."
FORFEITED = "The match was forfeited by {} because of a disqualification. Its games do not count."


def forwards(apps: Any, schema_editor: Any) -> None:
    for tournament in apps.get_model("tournaments", "Tournament").objects.filter(size__gt=0):
        _set_match_points(tournament, with_byes=False)
        entries = apps.get_model("tournaments", "Entry").objects.filter(tournament=tournament.pk)
        disqualified = entries.filter(state="disqualified", seed__isnull=False)
        names = dict(disqualified.values_list("seed", "bot__name"))
        league_rounds = tournament.snapshot.get("league_rounds", 0)
        forfeited = Q(round__lte=league_rounds, entries__in=disqualified.values("pk"))
        for fixture in _get_played_fixtures(apps, tournament).filter(
            forfeited | Q(result__decided="seed")
        ):
            ranks, reason = fixture.result["ranks"], DECIDED_BY_SEED
            if fixture.result["decided"] != "seed":
                sides = list(zip(fixture.seeds, ranks, strict=True))
                present = [rank for seed, rank in sides if seed not in names]
                last = max(2, len(present) + 1)
                ranks = [
                    last if seed in names else 1 + sum(other < rank for other in present)
                    for seed, rank in sides
                ]
                forfeiting = (names[seed] for seed in sorted(fixture.seeds) if seed in names)
                reason = FORFEITED.format(" and ".join(forfeiting))
            _set_ranks(apps, fixture.match_id, ranks, reason)


def backwards(apps: Any, schema_editor: Any) -> None:
    tournaments = apps.get_model("tournaments", "Tournament").objects.filter(size__gt=0)
    for tournament in tournaments:
        _set_match_points(tournament, with_byes=True)
        for fixture in _get_played_fixtures(apps, tournament).exclude(match__reason=""):
            ranks = [1, 1] if fixture.result["decided"] == "seed" else fixture.result["ranks"]
            _set_ranks(apps, fixture.match_id, ranks, "")
    in_progress = tournaments.filter(state__in=["running", "paused"])
    in_progress.exclude(updated_revision=F("revision")).update(stale=True)


def _get_played_fixtures(apps: Any, tournament: Any) -> Any:
    fixtures = apps.get_model("tournaments", "Fixture").objects.filter(tournament=tournament.pk)
    return fixtures.filter(result__isnull=False, match__state="finished")


def _set_ranks(apps: Any, match: int, ranks: list[int], reason: str) -> None:
    participants = apps.get_model("games", "Participant").objects.filter(match=match)
    for position, rank in enumerate(ranks):
        participants.filter(position=position).update(rank=rank)
    apps.get_model("games", "Match").objects.filter(pk=match).update(reason=reason)


def _set_match_points(tournament: Any, with_byes: bool) -> None:
    if tournament.kind not in ("single-elimination", "double-elimination"):
        return
    for standing in tournament.snapshot.get("standings", []):
        standing["points"] = standing["won"] + (standing["byes"] if with_byes else 0)
        standing["tie_break"] = 0
    tournament.save(update_fields=["snapshot"])


class Migration(migrations.Migration):
    dependencies = [("games", "0001_initial"), ("tournaments", "0002_updated_revision")]

    operations = [migrations.RunPython(forwards, backwards)]
