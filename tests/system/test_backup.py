"""A backup taken while matches run, restored on PostgreSQL, and from there on SQLite again."""

import gzip
import json
import tarfile

import httpx
import pytest

from tests.services import Postgres
from tests.support import eventually, spar
from tests.system.arena import Arena, manage, run_in_shell

pytestmark = pytest.mark.slow

PLAY_AT_TABLE = """
    from arena.tables.services import store
    with store.change(Table.objects.get().pk) as change:
        for _ in range(10):
            change.add_move(change.game.round.legal_actions()[-1])
        change.save()
"""
# A review has binary columns, and its jobs name it only by its id.
ASK_FOR_REVIEW = """
    from arena.reviews import services, sources
    from arena.tables.players import Player
    game = Game.objects.filter(match__state="finished").first()
    services.request_review(sources.get_game_source(game), Player())
"""
VERIFY_DATA = """
    from arena.tables.services.store import load_game
    table = Table.objects.get()
    assert load_game(table).position == table.position >= 10
    from matches.replay import verify
    for match in Match.objects.all():
        games = list(match.games.all())
        assert len(games) == match.boards_done * len(match.rules.sides)
        for game in games[:2]:
            assert game.deals == list(verify(game.read_replay()).round_results) != []
    # Points per deal are null by default, and the next fit needs each line-up's totals.
    assert {player.points for player in RatedPlayer.objects.filter(source="anchor")} == {0}
    from ranking.points_tally import PointsTally
    import json
    totals = [PointsTally(*json.loads(lineup.points_tally)) for lineup in Lineup.objects.all()]
    assert sum(total.boards + max(total.faults) for total in totals) > 0
    assert all(version.source.size for version in Version.objects.all())
    from matches.replay import decode
    review = GameReview.objects.get()
    assert len(decode(review.read_replay_json()).rounds) == review.round_count
    assert len([row.read() for row in review.rounds.all()]) == review.rounds_done
    assert Job.objects.filter(kind="review", subject=review.pk).exists() != review.is_done
    # The next id must follow the restored ones.
    answer = [User.objects.create_user("newcomer").pk, Game.objects.count()]
"""


@pytest.fixture(scope="module")
def backup(tmp_path_factory):
    folder = tmp_path_factory.mktemp("backup")
    with Arena(folder, SPAR_REVIEW_EFFORT=0.01) as arena:
        eventually(lambda: any(each["games"] for each in arena.get("/api/v1/ladders/")["results"]))
        httpx.post(f"{arena.url}/api/v1/tables/", json={}, trust_env=False).raise_for_status()
        arena.shell(PLAY_AT_TABLE)
        arena.shell(ASK_FOR_REVIEW)
        arena.manage("backup", folder / "live.tar")
        assert arena.get("/api/v1/matches/", state="playing")["results"]
        assert "Stop it first" in restore_error(arena.data, "--replace", folder / "live.tar")
    return folder / "live.tar"


def contents(path):
    found = {}
    with tarfile.open(path) as tar:
        for entry in tar:
            data = tar.extractfile(entry).read()
            if entry.name.startswith("tables/"):
                data = [json.loads(line) for line in gzip.decompress(data).splitlines()]
                data = sorted(data, key=lambda row: str(row[0]))
            found[entry.name] = data
    return found


def restore_error(data, *arguments):
    done = spar("manage", "--data", data, "restore", *arguments)
    assert done.returncode == 1
    return done.stderr


@pytest.mark.postgres
def test_an_arena_moves_to_postgresql_and_back_with_nothing_lost(backup, tmp_path):
    with Postgres() as database:
        large = tmp_path / "large", {"SPAR_DATABASE_URL": database.url}
        manage(*large, "restore", backup)
        manage(*large, "backup", tmp_path / "large.tar")
        newcomer, games = run_in_shell(*large, VERIFY_DATA)
    assert (newcomer, games > 0) == (2, True)
    assert contents(tmp_path / "large.tar") == contents(backup)

    small = tmp_path / "small", {}
    manage(*small, "restore", tmp_path / "large.tar")
    manage(*small, "backup", tmp_path / "small.tar")
    assert contents(tmp_path / "small.tar") == contents(backup)
    assert run_in_shell(*small, VERIFY_DATA) == [newcomer, games]
    assert "--replace" in restore_error(small[0], backup)


def test_a_backup_from_before_a_migration_is_restored_and_then_migrated(backup, tmp_path):
    arena = tmp_path / "data", {}
    manage(*arena, "restore", backup)
    manage(*arena, "migrate", "operations", "zero")
    manage(*arena, "backup", tmp_path / "old.tar")
    assert "tables/operations.heartbeat.jsonl.gz" not in contents(tmp_path / "old.tar")
    manage(*arena, "migrate")
    manage(*arena, "restore", "--replace", tmp_path / "old.tar")
    assert run_in_shell(*arena, "answer = [Heartbeat.objects.count(), User.objects.count()]") == [
        0,
        1,
    ]


def test_a_file_that_is_not_a_complete_backup_changes_nothing(backup, tmp_path):
    whole = backup.read_bytes()
    for content, cause in [
        (whole[: len(whole) // 2], "incomplete or damaged"),
        (whole.replace(b"PK\x03\x04", b"PK\x03\x05", 1), "incomplete or damaged"),
        (whole.replace(b'"version":1', b'"version":2', 1), "newer Spar"),
        (whole.replace(b"0001_initial", b"0009_further", 1), "newer Spar"),
        (b"a shopping list", "not a Spar backup"),
    ]:
        (tmp_path / "bad.tar").write_bytes(content)
        assert cause in restore_error(tmp_path / "data", tmp_path / "bad.tar")
    assert not (tmp_path / "data" / "files").exists()


def test_a_backup_is_private(backup):
    assert backup.stat().st_mode & 0o077 == 0
