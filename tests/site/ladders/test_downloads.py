import gzip
import io
import json
import tarfile
from pathlib import Path

import pytest

from arena.games.models import Game
from arena.ladders.ratings import match_results
from arena.ladders.services import moderation
from matches import replay
from spar.commands import ratings
from tests.site import factories
from tests.site.ladders.ladder_helpers import (
    add_bot,
    get_bot,
    get_standings,
    open_ladder,
    play_rated_match,
    update_ladders,
)


def download(client, name, slug="classic", **headers):
    response = client.get(f"/api/v1/ladders/{slug}/{name}", headers=headers)
    assert response.streaming
    return b"".join(response.streaming_content)


@pytest.mark.parametrize("slug", ["classic", pytest.param("three", marks=pytest.mark.slow)])
def test_spar_ratings_recomputes_the_standings_from_either_download(
    db, client, tmp_path, capsys, monkeypatch, slug
):
    monkeypatch.setattr(match_results, "BATCH_SIZE", 2)
    ladder = open_ladder(slug)
    add_bot(ladder, "blåbær")
    lineup = ["blåbær", "house:rulebook", "house:random"]
    for seed in range(4):
        strategies = [
            factories.make_random_strategy(seed * 4 + side) for side in range(ladder.sides)
        ]
        match = play_rated_match(
            ladder, *(lineup * 3)[seed : seed + ladder.sides], strategies=strategies
        )
    moderation.void_match(factories.make_user(), ladder, match.pk, "So that it must be left out.")
    update_ladders()
    Game.objects.filter(match=Game.objects.first().match_id).update(replay_file="")

    for name in ("results.csv", "replays.tar.gz"):
        (tmp_path / name).write_bytes(download(client, name, slug))
        ratings.run([tmp_path / name], as_json=True)
        recomputed = {row["bot"]: row for row in json.loads(capsys.readouterr().out)["ratings"]}
        rows = get_standings(client, slug)
        for row in rows.values():
            del row["rank"], row["copy_of"]
        assert recomputed == rows and rows["blåbær"]["points"]
        assert list(recomputed) == list(rows)


def test_the_archive_has_valid_replays_and_no_notes_or_unfinished_matches(ladder, client):
    def bot_with_notes(request):
        return factories.sensible_strategy(request), "my secret plan"

    match = play_rated_match(
        ladder,
        "house:rulebook",
        "house:random",
        strategies=[bot_with_notes, factories.reckless_strategy],
    )
    bots = [get_bot(ladder, name) for name in ("house:rulebook", "house:random")]
    unfinished = factories.make_match(*bots, venue=ladder.venue)

    with tarfile.open(fileobj=io.BytesIO(download(client, "replays.tar.gz"))) as archive:
        files = {member.name: archive.extractfile(member).read() for member in archive}
    games = [f"classic/match-{match.pk}/board-1-table-{table}.json" for table in (0, 1)]
    assert list(files) == [f"classic/match-{match.pk}/results.csv", *games]
    for name in games:
        replay.verify(replay.decode(files[name]))
    everything = b"".join(files.values())
    assert b"secret plan" not in everything and unfinished.seed.encode() not in everything


def test_a_download_can_start_after_a_match_and_is_rate_limited(ladder, client, settings):
    settings.SPAR_DOWNLOADS_PER_HOUR = 1
    first, second = (play_rated_match(ladder, "house:rulebook", "house:random") for _ in range(2))
    lines = download(client, f"results.csv?after={first.pk}", accept="text/csv").splitlines()
    assert [line.split(b",")[0] for line in lines[1:]] == [str(second.pk).encode()] * 2
    assert client.get("/api/v1/ladders/classic/results.csv").status_code == 429


GZIPPED = gzip.compress(b"{")


@pytest.mark.parametrize(
    "damage",
    [b"", b"not gzip", GZIPPED[:-4], GZIPPED],
    ids=["empty", "not gzip", "cut off", "not JSON"],
)
def test_a_damaged_replay_is_left_out_of_the_archive(ladder, client, damage):
    match = play_rated_match(ladder, "house:rulebook", "house:random")
    Path(match.games.get(table=0).replay_file.path).write_bytes(damage)
    with tarfile.open(fileobj=io.BytesIO(download(client, "replays.tar.gz"))) as archive:
        names = [Path(name).name for name in archive.getnames()]
    assert names == ["results.csv", "board-1-table-1.json"]
