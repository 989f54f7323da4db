import sys
import time
from typing import TYPE_CHECKING, Annotated

import typer

from spar import options
from spar.checklist_output import print_failure, print_steps
from spar.errors import Failure
from spar.output import console, plain, print_json

if TYPE_CHECKING:
    from spar.api_client import Arena, Version

_POLL_SECONDS = 0.4
_LONGEST_POLL_SECONDS = 3
_OUTAGE_SECONDS = 60


def run(
    bot: Annotated[str, typer.Argument(help="A source file, a folder or an archive.")],
    name: Annotated[
        str | None,
        typer.Option("--name", metavar="NAME", help="Its name on the arena (default: BOT's stem)."),
    ] = None,
    notes: Annotated[
        str, typer.Option("--notes", metavar="TEXT", help="What changed in this version.")
    ] = "",
    rules: Annotated[
        str | None,
        typer.Option(
            "--rules", metavar="NAME", help="The rule set of a new bot (default classic)."
        ),
    ] = None,
    timeout: Annotated[
        int, typer.Option("--timeout", min=1, metavar="SECONDS", help="How long to follow it.")
    ] = 900,
    json: options.Json = False,
) -> None:
    """Upload a bot, or a new version of one of yours, and follow its check.

    The status is 1 if it does not pass. The arena is that of `spar login`, or of SPAR_URL and
    SPAR_TOKEN.
    """
    from matches.packages.uploads.source import as_upload
    from spar import credentials
    from spar.api_client import Arena

    fields = {"name": name or "", "notes": notes, "rule_set": rules or ""}
    fields = {key: text.encode(errors="replace").decode() for key, text in fields.items() if text}
    with as_upload(bot) as (filename, file):
        login = credentials.current()
        with Arena(login.url, login.token) as arena:
            _say(f"Uploading {bot} to {arena.url}.")
            version, is_new = arena.upload(fields, filename, file)
            known = "" if is_new else ", which has this very source already"
            _say(f"It is {version.bot} v{version.number}{known}.")
            version = _follow(arena, version, timeout)
    if json:
        print_json(version)
    else:
        _print_verdict(version)
    if version.state != "ready":
        raise typer.Exit(1)


def _follow(arena: "Arena", version: "Version", seconds: int) -> "Version":
    from spar.api_client import Unreachable

    began = answered = time.monotonic()
    said = ""
    while version.state not in ("ready", "failed"):
        if (news := _news(version)) != said:
            _say(said := news)
        waited = time.monotonic() - began
        if waited > seconds:
            raise Failure(f"No verdict after {seconds} s. The check goes on: {version.page}")
        time.sleep(min(_POLL_SECONDS + waited / 20, _LONGEST_POLL_SECONDS))
        try:
            version = arena.refreshed(version)
            answered = time.monotonic()
        except Unreachable as error:
            if time.monotonic() - answered > _OUTAGE_SECONDS:
                raise Failure(f"{error} The upload is safe: {version.page}") from None
    return version


def _news(version: "Version") -> str:
    if version.obstacle:
        return f"Waiting. {version.obstacle}"
    if version.queue_position:
        return f"Waiting for a worker, as number {version.queue_position} in the queue."
    return f"{version.state.capitalize()}..."


def _say(news: str) -> None:
    print(plain(news), file=sys.stderr)


def _print_verdict(version: "Version") -> None:
    from matches import packages

    if version.checklist:
        print_steps(version.checklist.steps)
        if version.checklist.failure:
            print_failure(version.checklist.failure)
    elif version.state == "failed":
        print_steps([packages.CheckStep("build", False)])
        print_failure(packages.CheckFailure.of_build(version.build_log or ""))
    verdict, colour = ("is live", "green") if version.state == "ready" else ("failed", "red")
    line = plain(f"{version.bot} v{version.number} {verdict}: {version.page}")
    console().print(f"\n{line}", style=f"bold {colour}", soft_wrap=True)
