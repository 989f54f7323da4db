"""`spar download` and `spar status`, against the site in this process."""

import json
from pathlib import Path

import httpx
import pytest

from arena.accounts import tokens
from arena.games.models import Game, Match
from matches import replay
from spar import api_client, updates
from tests.site import factories
from tests.site.ladders.ladder_helpers import (
    add_bot,
    open_ladder,
    play_rated_match,
    update_ladders,
)


class Site(httpx.WSGITransport):
    """Records the paths that are requested. `interfere` may answer in place of the site."""

    def __init__(self, app):
        def serve(environ, start_response):
            # WSGI wants the path's bytes as Latin-1, but httpx passes the decoded text.
            path = environ["PATH_INFO"].encode().decode("latin-1")
            return app(environ | {"PATH_INFO": path}, start_response)

        super().__init__(serve)
        self.paths, self.interfere = [], lambda request: None

    def handle_request(self, request):
        self.paths.append(request.url.path)
        return self.interfere(request) or super().handle_request(request)


@pytest.fixture
def ladder(db):
    return open_ladder()


@pytest.fixture
def mine(ladder):
    return add_bot(ladder, "blåbær")


@pytest.fixture
def site(mine, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SPAR_URL", "http://localhost")
    monkeypatch.setenv("SPAR_TOKEN", tokens.issue(mine.owners.get(), "tests")[1])
    monkeypatch.setattr(api_client, "_PAGE_SIZE", 3)
    monkeypatch.setattr(updates, "warn_if_outdated", lambda url: None)
    with factories.open_wsgi_app() as app:
        site = Site(app)
        monkeypatch.setattr(
            api_client,
            "make_http_client",
            lambda url, **options: httpx.Client(base_url=url, transport=site, **options),
        )
        yield site


@pytest.fixture
def download(site, run_spar):
    def download(*arguments):
        result = run_spar("download", "--json", *arguments)
        assert result.returncode == 0, result.stderr
        return json.loads(result.stdout)

    return download


def get_match_ids(report):
    return [int(Path(path).parent.name.removeprefix("match-")) for path in report["replays"]]


def with_note(note):
    return lambda request: (factories.sensible_strategy(request), note)


def test_it_saves_own_notes_and_logs_and_then_fetches_only_what_is_new(
    ladder, mine, site, download, run_spar
):
    options = {
        "strategies": [with_note("my plan"), with_note("secret")],
        "logs": ["mine", "secret"],
    }
    play_rated_match(ladder, mine, "house:rulebook", boards=2, **options)
    play_rated_match(ladder, "house:random", "house:rulebook")
    assert "Saved 4 new games and 8 logs in games." in run_spar("download").stdout
    for path in Path("games").rglob("*.json"):
        replay.verify(replay.read(path))
        assert "my plan" in path.read_text() and "secret" not in path.read_text()
    assert {path.read_text() for path in Path("games").rglob("*.log")} == {"mine"}

    play_rated_match(ladder, "house:random", mine)
    site.paths.clear()
    report = download()
    assert (report["downloaded"], report["present"], report["more"]) == (2, 4, False)
    assert sum(path.endswith("/replay/") for path in site.paths) == 2


def test_filters_choose_games_and_not_whole_matches(ladder, mine, download):
    def lose_in_seat_0(request):
        return (factories.reckless_strategy if request["side"] == 0 else with_note(""))(request)

    split = play_rated_match(
        ladder, mine, "house:random", strategies=[lose_in_seat_0, factories.sensible_strategy]
    )
    split.games.filter(table=1).update(result=split.games.get(table=1).result | {"ranks": [1, 2]})
    crashes = [factories.crashing_strategy, factories.sensible_strategy]
    play_rated_match(ladder, "house:random", mine, strategies=crashes)
    factories.make_version(mine)
    faulted = play_rated_match(ladder, mine, "house:rulebook", strategies=crashes)
    other = add_bot(ladder, "other", mine.owners.get())
    own = factories.play_match(factories.make_match(other, mine, kind=Match.Kind.CHALLENGE), 1)

    assert len(download()["replays"]) == 8
    assert get_match_ids(download("--lost", "--bot", "BLÅBÆR")) == [faulted.pk] * 2 + [split.pk]
    assert get_match_ids(download("--lost", "--whole-boards")).count(split.pk) == 2
    assert get_match_ids(download("--faulted")) == [faulted.pk] * 2
    assert get_match_ids(download("--opponent", "rulebook")) == [faulted.pk] * 2
    assert get_match_ids(download("--kind", "challenge")) == [own.pk] * 2
    on_ladder = download("--bot", "blåbær", "--version", 2, "--ladder", "classic")
    assert get_match_ids(on_ladder) == [faulted.pk] * 2
    newest = download("--limit", 3)
    assert (get_match_ids(newest), newest["more"]) == ([own.pk, own.pk, faulted.pk], True)


def test_expired_and_unfinished_games_are_counted_and_passed_over(ladder, mine, download):
    old, damaged, no_logs = (play_rated_match(ladder, mine, "house:random") for _ in range(3))
    Match.objects.filter(pk=old.pk).update(replays_expired=True)
    Game.objects.filter(match=damaged, table=0).update(replay_file="")
    Match.objects.filter(pk=no_logs.pk).update(logs_expired=True)
    factories.make_match(mine, mine)
    report = download()
    keys = ("downloaded", "expired", "expired_matches", "unfinished_matches")
    assert [report[key] for key in keys] == [3, 1, 1, 1]


def test_a_short_rate_limit_is_waited_out_and_a_long_one_can_be_resumed(
    ladder, mine, site, download, run_spar, monkeypatch
):
    play_rated_match(ladder, mine, "house:random", logs=["mine", ""])
    waits, refusals = [], iter([{"Retry-After": "7"}, {}, {"Retry-After": "3600"}])
    monkeypatch.setattr(api_client.time, "sleep", waits.append)
    site.interfere = lambda request: (
        "/1/1/seats/" in request.url.path and httpx.Response(429, headers=next(refusals))
    )
    result = run_spar("download")
    assert (result.returncode, waits) == (1, [7, 2])
    assert "Stopped after 1 of 2 games" in result.stderr and "too many requests" in result.stderr
    site.interfere = lambda request: None
    assert download()["downloaded"] == 1 and len(list(Path("games").rglob("*.log"))) == 4


def test_mistakes_are_refused_with_their_cause(ladder, mine, download, run_spar):
    play_rated_match(ladder, mine, "house:random")
    add_bot(ladder, "other", mine.owners.get())
    Path(download()["replays"][0]).write_text("{}")
    for arguments, words in [
        (["--bot", "house:random"], "Your bots are: blåbær, other."),
        (["--version", 1], "--version needs one --bot"),
        (["--ladder", ".."], "has no ladder called .."),
        (["--tournament", "cup"], "has no tournament called cup"),
        (["--opponent", "nobody"], "No bot has this name"),
        ([], "came from another arena"),
    ]:
        result = run_spar("download", *arguments)
        assert result.returncode != 0 and words in result.stderr


def test_status_shows_versions_checks_and_ratings(ladder, mine, site, run_spar):
    play_rated_match(ladder, mine, "house:rulebook", winner=1)
    factories.make_version(mine)
    update_ladders()
    play_rated_match(ladder, mine, "house:rulebook")
    factories.upload(mine, mine.owners.get())
    mine.versions.filter(number=2).update(notes="new\x1b[2J\nbids")

    result = run_spar("status", "--json")
    assert result.returncode == 0, result.stderr
    (bot,) = json.loads(result.stdout)["bots"]
    assert [each["state"] for each in bot["versions"]] == ["building", "ready", "ready"]
    second, first = bot["ladders"][0]["versions"]
    assert first["points"] < 0 < second["points"] == bot["ladders"][0]["points"]
    text = run_spar("status", "blåbær").stdout
    assert "passed, live" in text and "new\\x1b[2J bids" in text
    assert "Version 3 is number 1 in the queue." in text
    assert f"{second['points']:+.1f}" in text and f"−{-first['points']:.1f}" in text
    assert "You have no bot called nobody" in run_spar("status", "nobody").stderr
