"""The storage limit, and deleting the files of old versions."""

import io
import os
import tarfile

import pytest
from django.core.files.storage import default_storage
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone

from arena.bots import checks, file_deletion, ownership, quota
from arena.bots.models import Bot, Check, Version
from arena.challenges.services import create_challenge, stop_challenge
from arena.common.exceptions import UserError
from arena.jobs.models import Job
from arena.ladders.services import entries
from arena.operations import backup
from arena.operations.backup import writer
from arena.tournaments.models import Tournament
from arena.tournaments.services.play_again import play_match_again
from arena.tournaments.services.start import request_start
from matches.clock import Clock
from spades import Rules
from tests.site import factories
from tests.site.bots.helpers import post_upload
from tests.site.factories import make_bot, make_user, make_version
from tests.site.ladders import ladder_helpers
from tests.site.tournaments import helpers as tournament_helpers
from tests.support import SHORTEST_BOT

FIRST = "/api/v1/bots/shark/versions/1/"


def build_and_pass():
    for job in Job.objects.filter(kind="build"):
        factories.deliver_result(job, b'{"ok": true, "log": "", "compiled": false}\n' + b"b" * 500)
    factories.pass_checks()


def list_stored_files(settings):
    return sorted(path for path in settings.MEDIA_ROOT.rglob("*") if path.is_file())


def count_stored_bytes(settings):
    return sum(path.stat().st_size for path in list_stored_files(settings))


@pytest.fixture
def shark(client, ada):
    """A bot with two versions that have files. The second is live."""
    for tail in ("", "#"):
        post_upload(client, source=SHORTEST_BOT + tail, notes="Counts spades.")
        build_and_pass()
    return Bot.objects.get(name="shark")


@pytest.fixture
def delete_first(client, django_capture_on_commit_callbacks):
    def delete():
        with django_capture_on_commit_callbacks(execute=True):
            return client.delete(FIRST + "files/")

    return delete


def test_the_total_is_what_the_storage_holds_before_and_after_a_deletion(
    client, ada, shark, delete_first, settings
):
    assert quota.get_used_bytes(ada) == count_stored_bytes(settings)
    assert [delete_first().status_code for _ in range(2)] == [204, 204]
    assert len(list_stored_files(settings)) == 2
    assert quota.get_used_bytes(ada) == count_stored_bytes(settings)
    assert quota.format_bytes(quota.get_used_bytes(ada)) in client.get("/bots/mine/").text


def test_an_upload_counts_as_it_is_stored_and_not_as_it_was_sent(client, ada, settings):
    settings.SPAR_STORED_MB_PER_USER = 1
    # A tar file compresses the copies together, but the stored zip file holds each of them.
    block, packed = os.urandom(15_000), io.BytesIO()
    files = {"bot.py": SHORTEST_BOT.encode()} | {f"{n}.bin": block for n in range(80)}
    with tarfile.open(fileobj=packed, mode="w:gz") as tar:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            tar.addfile(member, io.BytesIO(content))
    assert packed.tell() < 100_000
    refused = post_upload(client, filename="bot.tar.gz", source=packed.getvalue())
    assert (refused.status_code, "needs 1.2\xa0MiB more" in refused.json()["file"][0]) == (
        413,
        True,
    )
    assert (Bot.objects.count(), list_stored_files(settings)) == (0, [])


def test_a_full_quota_accepts_a_stored_source_and_a_deletion_makes_room(
    client, shark, delete_first, settings
):
    shark.versions.filter(number=1).update(package_size=settings.SPAR_STORED_MB_PER_USER << 20)
    assert post_upload(client, source=SHORTEST_BOT + "#").status_code == 200
    assert post_upload(client, source=SHORTEST_BOT + "##").status_code == 413
    delete_first()
    assert post_upload(client, source=SHORTEST_BOT + "##").status_code == 201


def test_the_versions_of_an_owner_who_left_count_against_those_who_can_delete_them(
    ada, shark, settings
):
    shark.owners.add(bo := make_user("bo"))
    used = quota.get_used_bytes(ada)
    assert quota.get_used_bytes(bo) == 0
    ownership.remove_owner(shark, "ada", ada)
    assert (quota.get_used_bytes(ada), quota.get_used_bytes(bo)) == (0, used)
    settings.SPAR_STORED_MB_PER_USER = 0
    (other := make_bot("other", ada)).invited.add(bo)
    with pytest.raises(UserError, match="Delete the files of old versions"):
        ownership.accept_invitation(other, bo)


def test_a_deleted_version_keeps_its_results_but_cannot_play(client, ada, shark, delete_first):
    client.post(FIRST + "play/")
    match = factories.play_match(factories.make_match(Bot.objects.get(), make_bot("rival")))
    client.post("/api/v1/bots/shark/versions/2/play/")
    urls = [f"/api/v1/matches/{match.pk}/{tail}" for tail in ("", "games/1/0/replay/")]
    before = [client.get(url).content for url in urls]
    delete_first()
    assert [client.get(url).content for url in urls] == before
    version = client.get(FIRST).json()
    assert (version["state"], version["notes"]) == ("ready", "Counts spades.")
    assert version["files_deleted_at"] and version["stored_bytes"] == 0
    assert client.get(FIRST + "source/").status_code == 404
    assert client.post(FIRST + "play/").status_code == 409
    assert "have been deleted" in client.get("/bots/shark/versions/1/").text
    assert "Make version 1 live" not in client.get("/bots/shark/").text
    with pytest.raises(UserError, match="have been deleted"):
        create_challenge(ada, "shark", 1, "rival", None, None)
    late_check = checks.ensure_check(shark.versions.get(number=1), Rules.named("solo"), Clock())
    assert (late_check.state, Job.objects.count()) == (Check.State.FAILED, 0)


def test_uploading_the_same_source_restores_the_version(client, ada, shark, delete_first, settings):
    delete_first()
    restored = post_upload(client).json()
    assert (restored["number"], restored["state"]) == (1, "building")
    assert Bot.objects.get().live_version.number == 2
    factories.run_queued_jobs()
    assert Bot.objects.get().live_version.number == 1
    assert quota.get_used_bytes(ada) == count_stored_bytes(settings)


def test_another_bot_with_the_same_source_keeps_its_files(client, shark, delete_first):
    post_upload(client, name="twin")
    build_and_pass()
    delete_first()
    twin = Version.objects.get(bot__name="twin")
    assert default_storage.exists(twin.source.name) and default_storage.exists(twin.package.name)


def test_a_version_keeps_its_files_while_it_is_live_or_has_work_to_finish(client, ada):
    def get_refusal():
        response = client.delete(FIRST + "files/")
        assert response.status_code == 409
        return response.text

    ladder = ladder_helpers.open_ladder()
    post_upload(client)
    assert "waiting for a build" in get_refusal()
    build_and_pass()
    ladder_helpers.update_ladders()
    assert "the live version" in get_refusal()
    shark = Bot.objects.get(name="shark")
    match = factories.make_match(shark, make_bot("rival"))
    challenge = create_challenge(ada, "shark", 1, "rival", None, None)
    make_version(shark)
    assert "a match that is not over" in get_refusal()
    factories.play_match(match)
    assert f"on the ladder {ladder}" in get_refusal()
    ladder_helpers.update_ladders()
    assert "in a challenge" in get_refusal()
    stop_challenge(challenge, "Enough.")
    assert client.delete(FIRST + "files/").status_code == 204


def test_an_entry_that_returns_to_a_ladder_does_not_play_its_deleted_version(db):
    ladder = ladder_helpers.open_ladder()
    bot = ladder_helpers.add_bot(ladder, "shark")
    first = bot.live_version
    entries.withdraw_entry(bot.entries.get())
    make_version(bot)
    file_deletion.delete_files(first)
    entries.enter_bot(ladder, bot)
    assert not bot.entries.playing().exists()
    ladder_helpers.update_ladders()
    assert bot.entries.playing().get().version.number == 2


def test_a_tournament_keeps_its_versions_until_it_is_over(db):
    tournament = tournament_helpers.open_tournament(2)
    Tournament.objects.update(deadline=timezone.now())
    bot = Bot.objects.get(name="bot1")
    first = bot.live_version
    make_version(bot)
    with pytest.raises(UserError, match="entered in Cup"):
        file_deletion.delete_files(first)
    request_start(tournament, tournament.creator)
    tournament = tournament_helpers.play_to_end(tournament_helpers.advance_and_reload(tournament))
    file_deletion.delete_files(first)
    with pytest.raises(UserError, match="files of bot1 v1 have been deleted"):
        play_match_again(tournament, tournament.creator, "upper-1-1", "Wrong clock.")


def test_one_button_deletes_the_earlier_versions_that_are_not_in_use(client, shark):
    factories.make_match(shark, make_bot("rival"))
    make_version(shark)
    url = "/bots/shark/versions/3/delete-earlier-files/"
    assert url in client.get("/bots/shark/versions/").text
    page = client.post(url, follow=True).text
    assert "The files of 1 version have" in page and "keep their files: 2." in page
    assert sorted(shark.versions.with_files().values_list("number", flat=True)) == [2, 3]


def test_a_bot_whose_only_version_was_deleted_still_has_its_pages(client, ada):
    post_upload(client)
    factories.deliver_result(Job.objects.get(), b'{"ok": false, "log": "No.", "compiled": false}\n')
    assert client.post("/bots/shark/versions/1/delete-files/", follow=True).status_code == 200
    assert "being checked" not in client.get("/bots/mine/").text
    assert "failed its build" not in client.get("/bots/shark/").text


@pytest.mark.django_db(transaction=True)
def test_a_backup_is_whole_if_files_are_deleted_while_it_is_taken(shark, tmp_path, monkeypatch):
    first, write_file = shark.versions.get(number=1), writer._write_file

    def write_during_a_deletion(path):
        # The snapshot still names the files, which are gone when the backup reads them.
        monkeypatch.setattr(writer, "_write_file", write_file)
        first.source.storage.delete(first.source.name)
        totals = write_file(path)
        file_deletion.delete_files(first)
        return totals

    monkeypatch.setattr(writer, "_write_file", write_during_a_deletion)
    totals = backup.take(tmp_path / "backup.tar")
    assert (totals.missing, totals.files) == ([], 2)
    lost = shark.live_version.source.name
    default_storage.delete(lost)
    assert backup.take(tmp_path / "backup.tar").missing == [lost]


@pytest.mark.slow
@pytest.mark.django_db(transaction=True)
def test_the_builds_of_an_earlier_release_are_measured(shark):
    default_storage.delete(shark.live_version.package.name)
    try:
        MigrationExecutor(connection).migrate([("bots", "0003_help_texts")])
    finally:
        executor = MigrationExecutor(connection)
        executor.migrate(executor.loader.graph.leaf_nodes())
    assert [version.package_size for version in shark.versions.order_by("number")] == [500, 0]
