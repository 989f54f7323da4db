"""`spar download`: fetches the replays and logs of the user's own games from an arena."""

import sys
from collections import Counter
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from spar import options
from spar.errors import CommandError, UsageError
from spar.output import escape, join_command, print_json

if TYPE_CHECKING:
    from spar.api_client import ApiClient
    from spar.own_games import GameFinder, OwnGame, SavedGame

# This is a whole number of boards with two, three or four sides.
DEFAULT_LIMIT = 120


class MatchKind(StrEnum):
    LADDER = "ladder"
    TOURNAMENT = "tournament"
    CHALLENGE = "challenge"


def run(
    folder: Annotated[
        Path,
        typer.Argument(metavar="[DIR]", file_okay=False, help="The folder to save the games in."),
    ] = Path("games"),
    bots: Annotated[
        list[str] | None,
        typer.Option(
            "--bot", metavar="NAME", help="One of your bots. You can repeat it.  [default: all]"
        ),
    ] = None,
    version: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Only games of this version of the bot.")
    ] = None,
    lost: Annotated[bool, typer.Option("--lost", help="Only games that your bot lost.")] = False,
    faulted: Annotated[
        bool, typer.Option("--faulted", help="Only games in which your bot faulted.")
    ] = False,
    opponent: Annotated[
        str | None, typer.Option(metavar="NAME", help="Only games against this bot.")
    ] = None,
    ladder: Annotated[
        str | None, typer.Option(metavar="SLUG", help="Only games on this ladder, such as classic.")
    ] = None,
    tournament: Annotated[
        str | None,
        typer.Option(
            metavar="SLUG", help="Only games in the tournament with this name in its URL."
        ),
    ] = None,
    kind: Annotated[MatchKind | None, typer.Option(help="Only games of this kind.")] = None,
    whole_boards: Annotated[
        bool,
        typer.Option(
            "--whole-boards",
            help="With --lost or --faulted, also fetch the same deals at the other tables.",
        ),
    ] = False,
    limit: Annotated[
        int, typer.Option(min=1, metavar="N", help="How many of the newest such games to have.")
    ] = DEFAULT_LIMIT,
    as_json: options.Json = False,
) -> None:
    """Download your bots' replays and logs from an arena.

    Games that are in the folder already are not fetched again. Run `spar login` first, or set
    SPAR_URL and SPAR_TOKEN.
    """
    from spar import credentials
    from spar.api_client import ApiClient
    from spar.own_bots import fetch_own_bots
    from spar.own_games import GameFilter, GameFinder

    if ladder is not None and tournament is not None:
        raise UsageError("Give --ladder or --tournament, not both.")
    login = credentials.get_current()
    with ApiClient(login.url, login.token) as client:
        names = [bot.name for bot in fetch_own_bots(client, client.fetch_username(), bots or [])]
        if version and len(names) > 1:
            raise UsageError(f"--version needs one --bot. Choose from: {', '.join(names)}.")
        query: dict[str, str | int] = {"kind": kind.value} if kind else {}
        if opponent is not None:
            query["opponent"] = opponent.encode(errors="replace").decode()
        if ladder is not None:
            query["venue"] = _fetch_venue_id(client, "ladder", ladder)
        if tournament is not None:
            query["venue"] = _fetch_venue_id(client, "tournament", tournament)
        finder = GameFinder(client, GameFilter(names, version, lost, faulted, whole_boards, query))
        games, has_more = _take_newest(finder, limit)
        saved = _save_games(client, games, folder)

    counts = Counter(each.outcome for each in saved)
    if as_json:
        print_json(
            {
                "folder": str(folder),
                **{outcome: counts[outcome] for outcome in ("downloaded", "present", "expired")},
                "expired_matches": finder.expired_matches,
                "unfinished_matches": finder.unfinished_matches,
                "more": has_more,
                "replays": [str(each.replay) for each in saved if each.outcome != "expired"],
            }
        )
    else:
        _print_summary(saved, finder, has_more, folder)


def _fetch_venue_id(client: "ApiClient", kind: str, slug: str) -> int:
    from spar.api_client import NotFoundError, make_path

    try:
        venue = client.fetch(make_path(f"{kind}s", slug.strip().lower() or "-"), dict[str, Any])
    except NotFoundError:
        raise UsageError(
            f"{client.url} has no {kind} called {slug}. Give the last part of its page's URL."
        ) from None
    if "venue_id" not in venue:
        raise CommandError(f"This arena is too old for --{kind}. Use --kind {kind} instead.")
    return int(venue["venue_id"])


def _take_newest(finder: "GameFinder", limit: int) -> tuple[list["OwnGame"], bool]:
    """Return the games up to the limit, or the end of that board, and whether there are more."""
    games: list[OwnGame] = []
    for board in finder.find_boards():
        if len(games) >= limit:
            return games, True
        games += board
    return games, False


def _save_games(client: "ApiClient", games: list["OwnGame"], folder: Path) -> list["SavedGame"]:
    from matches.wording import pluralise
    from spar.own_games import save_game
    from spar.progress import show_progress

    saved: list[SavedGame] = []
    try:
        with show_progress("games", len(games)) as bar:
            for game in games:
                saved.append(save_game(client, game, folder))
                bar.advance()
    except UsageError:
        raise
    except (CommandError, KeyboardInterrupt):
        message = f"Stopped after {len(saved):,} of {pluralise(len(games), 'game')}."
        print(message, "Run the same command again to fetch the rest.", file=sys.stderr)
        raise
    return saved


def _print_summary(
    saved: list["SavedGame"], finder: "GameFinder", has_more: bool, folder: Path
) -> None:
    from matches.wording import pluralise

    counts = Counter(each.outcome for each in saved)
    if counts["downloaded"]:
        games = pluralise(counts["downloaded"], "new game")
        logs = pluralise(sum(each.logs for each in saved), "log")
        print(escape(f"Saved {games} and {logs} in {folder}."))
    else:
        print("There are no new games." if counts["present"] else "No games were found to save.")
    notes = {
        "Games that were in the folder already": counts["present"],
        "Games whose logs have expired": sum(each.logs_expired for each in saved),
        "Games whose replays are no longer on the arena": counts["expired"],
        "Matches whose replays have expired": finder.expired_matches,
        "Matches that are still being played": finder.unfinished_matches,
    }
    for label, number in notes.items():
        if number:
            print(f"{label}: {number:,}.")
    if has_more:
        print("There are more such games. To get older ones too, raise --limit.")
    if counts["downloaded"] or counts["present"]:
        path = escape(join_command([folder]))
        print(f"To see where points were lost, run: spar report {path}")
        print(f"To watch the games, run: spar view {path}")
