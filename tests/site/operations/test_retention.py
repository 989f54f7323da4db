from datetime import timedelta

import pytest
from django.core.files.storage import default_storage
from django.utils import timezone

from arena.games.models import Game, Match
from arena.operations import retention
from tests.site import factories

pytestmark = pytest.mark.django_db


def test_retention_removes_old_logs_and_ladder_replays_but_no_result(settings, bots):
    settings.SPAR_KEEP_LOGS_DAYS, settings.SPAR_KEEP_REPLAYS_DAYS = 7, 30
    for kind, days in [("ladder", 1), ("ladder", 10), ("ladder", 40), ("tournament", 40)]:
        match = factories.play_match(factories.make_match(*bots, kind=kind), logs=["a log", ""])
        Match.objects.filter(pk=match.pk).update(finished_at=timezone.now() - timedelta(days=days))
    results = list(Game.objects.order_by("pk").values_list("result", flat=True))
    retention.delete_expired_data()
    games = Game.objects.order_by("pk")
    kept = [(bool(game.log_file), bool(game.replay_file)) for game in games.filter(table=0)]
    assert kept == [(True, True), (False, True), (False, False), (False, True)]
    assert [game.result for game in games] == results
    assert len(list(settings.MEDIA_ROOT.rglob("*.gz"))) == 8


def test_zero_days_keeps_everything(settings, bots):
    settings.SPAR_KEEP_LOGS_DAYS = settings.SPAR_KEEP_REPLAYS_DAYS = 0
    factories.play_match(factories.make_match(*bots), logs=["a log", ""])
    Match.objects.update(finished_at=timezone.now() - timedelta(days=9999))
    retention.delete_expired_data()
    assert all(game.read_logs() and game.read_replay() for game in Game.objects.all())


def test_a_file_that_cannot_be_deleted_is_reported_and_keeps_no_other(bots, monkeypatch):
    stuck, other = (factories.play_match(factories.make_match(*bots)) for _ in range(2))
    Match.objects.update(finished_at=timezone.now() - timedelta(days=9999))
    locked, delete = stuck.games.first().replay_file.name, default_storage.delete
    with monkeypatch.context() as patch, pytest.raises(ExceptionGroup, match="Deleting a file"):
        patch.setattr(default_storage, "delete", lambda it: 1 / 0 if it == locked else delete(it))
        retention.delete_expired_data()
    assert list(Match.objects.filter(replays_expired=True)) == [other]
    retention.delete_expired_data()
    assert not default_storage.exists(locked)
