"""Convert each match's `payer`, such as "user:7" or "house", to a reference to the user.

This is a migration of its own because PostgreSQL cannot alter a table in the same transaction that
changes its foreign keys' values.
"""

from django.apps.registry import Apps
from django.conf import settings
from django.db import migrations
from django.db.models import BigIntegerField, CharField, Value
from django.db.models.functions import Cast, Concat, Substr

PREFIX = "user:"


def _format_payer(column: str) -> Concat:
    return Concat(Value(PREFIX), Cast(column, CharField()))


def fill_account_user(apps: Apps, _editor: object) -> None:
    users = apps.get_model(settings.AUTH_USER_MODEL).objects
    payers = users.annotate(payer=_format_payer("pk")).values("payer")
    matches = apps.get_model("games.Match").objects.filter(payer__in=payers)
    matches.update(account_user=Cast(Substr("payer", len(PREFIX) + 1), BigIntegerField()))


def fill_payer(apps: Apps, _editor: object) -> None:
    matches = apps.get_model("games.Match").objects.exclude(account_user=None)
    matches.update(payer=_format_payer("account_user"))


class Migration(migrations.Migration):
    dependencies = [("games", "0004_match_account_user")]

    operations = [migrations.RunPython(fill_account_user, fill_payer)]
