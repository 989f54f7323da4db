"""The data that the first release stored survives the renaming of the ladders' models."""

import pytest
from django.contrib.auth.models import Permission
from django.core.management import call_command
from django.db import connection
from django.db.migrations.loader import MigrationLoader

from arena.accounts.models import User
from arena.ladders.models import (
    AuditLogEntry,
    CountedMatch,
    Entry,
    HeadToHead,
    Ladder,
    RatedPlayer,
    RatingSnapshot,
)
from arena.ladders.services import moderation
from tests.site import factories
from tests.site.ladders.ladder_helpers import add_bot, open_ladder, play_rated_match

BEFORE_RENAMING = ("ladders", "0003_entry_latest_check")
OLD_NAMES = {
    AuditLogEntry: "Act",
    CountedMatch: "Counted",
    HeadToHead: "Meeting",
    RatedPlayer: "Player",
    RatingSnapshot: "Snapshot",
    Entry: "Entry",
    Ladder: "Ladder",
}


def read_rows(model):
    return list(model.objects.order_by("pk").values_list())


@pytest.mark.slow
def test_renaming_the_models_keeps_their_rows_and_permissions(transactional_db):
    ladder, operator = open_ladder(), factories.make_user("operator")
    play_rated_match(ladder, add_bot(ladder, "mine"), "house:rulebook")
    moderation.disqualify_bot(operator, ladder, "house:random", "It is noise.")
    Ladder.objects.update(idle_fingerprint="workers")
    operator.user_permissions.add(
        Permission.objects.get(content_type__app_label="ladders", codename="view_auditlogentry")
    )
    rows = {model: read_rows(model) for model in OLD_NAMES}
    assert all(rows.values())

    try:
        call_command("migrate", *BEFORE_RENAMING, verbosity=0)
        old_apps = MigrationLoader(connection).project_state(BEFORE_RENAMING).apps
        for model, old_name in OLD_NAMES.items():
            assert old_apps.get_model("ladders", old_name).objects.count() == len(rows[model])
        assert User.objects.get(pk=operator.pk).get_all_permissions() == {"ladders.view_act"}
    finally:
        call_command("migrate", verbosity=0)

    assert {model: read_rows(model) for model in OLD_NAMES} == rows
    assert Entry.objects.get(needs_placement=True).bot.name == "mine"
    permission = operator.user_permissions.get()
    assert permission.codename == "view_auditlogentry"
    assert permission.content_type.model_class() is AuditLogEntry
