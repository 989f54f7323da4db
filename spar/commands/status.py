"""`spar status`: shows the user's bots on an arena, with their versions, checks and ratings."""

from itertools import islice
from typing import TYPE_CHECKING, Annotated, Any

import typer

from spar import options
from spar.errors import CommandError
from spar.output import escape, make_console, make_table, print_json
from spar.rating_output import RATING_HEADINGS, format_rating

if TYPE_CHECKING:
    from spar.api_client import ApiClient
    from spar.own_bots import Bot

# An object from the API. All its keys are passed on to the output of --json.
Json = dict[str, Any]

_PENDING_STATES = ("building", "checking")
_NOTES_WIDTH = 40


def run(
    bots: Annotated[
        list[str] | None,
        typer.Argument(metavar="[BOT]...", help="Names of your bots.  [default: all]"),
    ] = None,
    versions: Annotated[
        int,
        typer.Option(min=1, metavar="N", help="How many of each bot's newest versions to show."),
    ] = 5,
    as_json: options.Json = False,
) -> None:
    """Show your bots' versions, checks and ratings on an arena.

    Run `spar login` first, or set SPAR_URL and SPAR_TOKEN.
    """
    from spar import credentials
    from spar.api_client import ApiClient
    from spar.own_bots import fetch_own_bots
    from spar.updates import warn_if_outdated

    login = credentials.get_current()
    with ApiClient(login.url, login.token) as client:
        username = client.fetch_username()
        own_bots = fetch_own_bots(client, username, bots or [])
        statuses = [_fetch_status(client, bot, versions) for bot in own_bots]
    if as_json:
        print_json({"url": login.url, "username": username, "bots": statuses})
    else:
        print(escape(f"You are {username} on {login.url}."))
        for status in statuses:
            _print_status(status)
        if not statuses:
            print("You have no bots yet. To upload one, run: spar submit BOT")
    warn_if_outdated(login.url)


def _fetch_status(client: "ApiClient", bot: "Bot", count: int) -> Json:
    import msgspec

    from spar.api_client import NotFoundError, make_path

    versions = list(islice(client.iterate(make_path("bots", bot.name, "versions"), Json), count))
    for version in versions:
        # Only a version's own route says why it failed, or what it is waiting for.
        if version["state"] != "ready":
            version |= client.fetch(
                make_path("bots", bot.name, "versions", version["number"]), Json
            )
    try:
        ladders = list(client.iterate(make_path("bots", bot.name, "ladders"), Json))
    except NotFoundError:
        raise CommandError(f"{client.url} is too old for `spar status`. See {bot.page}") from None
    return msgspec.structs.asdict(bot) | {"versions": versions, "ladders": ladders}


def _print_status(bot: Json) -> None:
    console = make_console()
    console.print()
    console.print(escape(bot["name"]) + (" (retired)" if bot["retired"] else ""), style="bold")
    console.print(escape(bot["page"]), soft_wrap=True)
    entries = [entry for entry in bot["ladders"] if not entry["closed_at"]]

    table = make_table(">Version", "Check", "Uploaded", "Notes")
    for version in bot["versions"]:
        state = "passed" if version["state"] == "ready" else version["state"]
        live = ", live" if version["live"] and not bot["retired"] else ""
        cells = [version["number"], state + live, version["created_at"][:10], _shorten(version)]
        table.add_row(*map(escape, cells))
    console.print()
    console.print(table)
    for problem in filter(None, map(_describe_problem, bot["versions"])):
        console.print(escape(problem), soft_wrap=True)

    oldest_shown = min((version["number"] for version in bot["versions"]), default=0)
    table = make_table("Ladder", ">Version", ">Rank", *RATING_HEADINGS)
    for entry in entries:
        earlier = [
            rating
            for rating in entry["versions"]
            if rating["version"] != entry["version"] and rating["version"] >= oldest_shown
        ]
        rank = entry["rank"] if entry["games"] else None
        for rating in [entry, *earlier]:
            is_current = rating is entry
            cells = [entry["ladder"] if is_current else "", rating["version"], is_current and rank]
            table.add_row(*(escape(cell or "") for cell in cells), *format_rating(rating))
    if entries:
        console.print()
        console.print(table)
    for note in filter(None, map(_describe_entry, entries)):
        console.print(escape(note), soft_wrap=True)


def _shorten(version: Json) -> str:
    notes = " ".join((version["notes"] or "").split())
    return notes if len(notes) <= _NOTES_WIDTH else notes[: _NOTES_WIDTH - 1] + "…"


def _describe_problem(version: Json) -> str:
    name = f"Version {version['number']}"
    if version["state"] == "failed":
        failure = (version["checklist"] or {}).get("failure")
        if not failure:
            return f"{name} did not build. Its page has the build log."
        return f"{name} failed: {failure['message']} {failure['mend']}"
    if version["state"] not in _PENDING_STATES:
        return ""
    if version["obstacle"]:
        return f"{name} is waiting. {version['obstacle']}"
    position = version["queue_position"]
    return f"{name} is number {position} in the queue." if position else ""


def _describe_entry(entry: Json) -> str:
    where = f"On {entry['ladder']}"
    if entry["state"] == "left":
        return f"{where}, the bot no longer plays, because it has left the ladder."
    if entry["state"] != "entered":
        return f"{where}, the bot is {entry['state']}. {entry['reason']}".strip()
    if entry["check"] == "failed":
        return f"{where}, the live version failed its check. The bot's page has the report."
    if entry["check"] == "waiting":
        return f"{where}, the live version is being checked."
    return f"{where}, the rating is provisional." if entry["provisional"] and entry["games"] else ""
