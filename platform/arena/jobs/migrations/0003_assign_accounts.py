"""Gives each queued job its account. Before, everything that someone waited for had priority 1."""

from django.apps.registry import Apps
from django.db import migrations
from django.db.models import F, Value
from django.db.models.functions import Concat

UPLOAD, AWAITED, ROUTINE, TOURNAMENT, PLACEMENT = range(5)


def assign_accounts(apps: Apps, _editor: object) -> None:
    jobs, matches = apps.get_model("jobs.Job").objects, apps.get_model("games.Match").objects
    # Their sort keys stay 0, so these jobs keep the order of their ids and go before newer ones.
    jobs.update(account="other/ladders")
    jobs.filter(priority=UPLOAD).update(account=Concat(Value("uploads/"), F("share")))

    playing = matches.filter(state="playing")
    playing.filter(kind="tournament").update(priority=TOURNAMENT)
    playing.filter(kind="ladder").update(priority=ROUTINE)
    for kind, priority, payer, venue in playing.values_list(
        "kind", "priority", "payer", "venue"
    ).distinct():
        alike = playing.filter(kind=kind, payer=payer, venue=venue)
        account = {
            "tournament": f"tournaments/{payer}/venue:{venue}",
            "challenge": f"other/challenges/{payer}",
            "ladder": "other/ladders",
        }[kind]
        jobs.filter(kind="play", subject__in=alike.values("pk")).update(
            priority=priority, account=account
        )


def assign_shares(apps: Apps, _editor: object) -> None:
    share, _ = apps.get_model("jobs.Share").objects.get_or_create(payer="house")
    apps.get_model("jobs.Job").objects.filter(share=None).update(share=share)
    for model in ("jobs.Job", "games.Match"):
        apps.get_model(model).objects.filter(priority__in=[TOURNAMENT, PLACEMENT]).update(
            priority=AWAITED
        )


class Migration(migrations.Migration):
    dependencies = [("jobs", "0002_fair_share"), ("games", "0002_priorities")]

    operations = [migrations.RunPython(assign_accounts, assign_shares)]
