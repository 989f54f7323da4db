"""`spar submit`: uploads a bot and waits for its check."""

import os
import sys
import time
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated, BinaryIO

import typer

from spar import options
from spar.checklist_output import print_failure, print_steps
from spar.errors import CommandError, UsageError
from spar.output import escape, join_command, make_console, print_json

if TYPE_CHECKING:
    from spar.api_client import ApiClient, Version

_POLL_SECONDS = 0.4
_MAX_POLL_SECONDS = 3
_MAX_OUTAGE_SECONDS = 60
_STATE_MESSAGES = {"building": "The bot is being built.", "checking": "The bot is being checked."}


def run(
    bot: Annotated[
        str, typer.Argument(metavar="BOT", help="A source file, a folder or an archive.")
    ],
    name: Annotated[
        str | None,
        typer.Option(
            "--name",
            metavar="NAME",
            help="The bot's name on the arena.  [default: the name of the file or folder]",
        ),
    ] = None,
    notes: Annotated[
        str, typer.Option("--notes", metavar="TEXT", help="A note on what changed in this version.")
    ] = "",
    rules: Annotated[
        str | None,
        typer.Option(
            "--rules", metavar="NAME", help="The rule set, if the bot is new.  [default: classic]"
        ),
    ] = None,
    entry: Annotated[
        str,
        typer.Option(
            "--entry",
            metavar="PATH",
            help="The file that starts the bot, if several could. The arena remembers it for "
            "later versions.",
            show_default=False,
        ),
    ] = "",
    timeout: Annotated[
        int,
        typer.Option("--timeout", min=1, metavar="SECONDS", help="How long to wait for the check."),
    ] = 900,
    as_json: options.Json = False,
) -> None:
    """Upload a bot to an arena, and wait for its check.

    If you already have a bot with this name, the upload becomes its next version. Run `spar login`
    first, or set SPAR_URL and SPAR_TOKEN. The exit status is 1 if the bot fails the check.
    """
    from matches.packages.uploads.source import open_as_upload
    from matches.resource_limits import MIB, RANGES
    from spar import credentials
    from spar.api_client import ApiClient
    from spar.bot_argument import BotArgument
    from spar.updates import warn_if_outdated

    if BotArgument.parse(bot).overrides:
        raise UsageError(
            "On an arena, a bot plays with the defaults in its bot.toml. To make these values "
            f"the defaults, run this, and then submit the bot without them:\n"
            f"  {join_command(['spar', 'params', bot, '--save'])}"
        )
    fields = {"name": name or "", "notes": notes, "rule_set": rules or "", "entry": entry}
    fields = {key: text.encode(errors="replace").decode() for key, text in fields.items() if text}
    with open_as_upload(bot, RANGES["upload_mb"][-1] * MIB, _print_status) as (filename, file):
        login = credentials.get_current()
        with ApiClient(login.url, login.token) as client:
            _require_accepted_size(client, file)
            _print_status(f"Uploading {bot} to {client.url} ...")
            version, is_new = client.upload(fields, filename, file)
            outcome = "was saved as" if is_new else "is the same as"
            _print_status(f"The upload {outcome} {version.bot} v{version.number}.")
            if entry and version.entry is None:
                raise CommandError(
                    f"This arena is too old for --entry, so {version.bot} v{version.number} may "
                    "play another file. Name the entry in a file bot.toml, and submit again."
                )
            if version.entry:
                _print_status(f"The bot starts with {version.entry}.")
            for note in version.upload_notes or []:
                _print_status(note)
            if not is_new and notes.strip() not in ("", version.notes):
                _print_status("That version keeps its notes. You can edit them on its page.")
            version = _wait_for_check(client, version, timeout)
            if as_json:
                print_json(version)
            else:
                _print_result(version)
            _print_tournament_statuses(client, version)
    warn_if_outdated(login.url)
    if version.state != "ready":
        raise typer.Exit(1)


def _require_accepted_size(client: "ApiClient", file: BinaryIO) -> None:
    """Ask first, since an arena that refuses a large upload may break off without a message."""
    from matches.packages.uploads.archives import check_packed_size
    from matches.resource_limits import DEFAULT_LIMITS, MIB

    size = file.seek(0, os.SEEK_END)
    file.seek(0)
    if size > DEFAULT_LIMITS.upload_bytes:
        check_packed_size(size, client.fetch_max_upload_mb() * MIB)


def _wait_for_check(client: "ApiClient", version: "Version", seconds: int) -> "Version":
    from spar.api_client import ArenaUnavailableError

    started_at = answered_at = time.monotonic()
    last_status = ""
    while version.state not in ("ready", "failed"):
        if (status := _describe_state(version)) != last_status:
            _print_status(last_status := status)
        waited = time.monotonic() - started_at
        if waited > seconds:
            raise CommandError(
                f"The check did not finish in {seconds} s. "
                f"It continues on the arena: {version.page}"
            )
        time.sleep(min(_POLL_SECONDS + waited / 20, _MAX_POLL_SECONDS))
        try:
            version = client.refresh(version)
            answered_at = time.monotonic()
        except ArenaUnavailableError as error:
            if time.monotonic() - answered_at > _MAX_OUTAGE_SECONDS:
                raise CommandError(f"{error} Your upload was saved: {version.page}") from None
    return version


def _print_tournament_statuses(client: "ApiClient", version: "Version") -> None:
    """A live version has not been handed in if it came too late, or if its bot is not entered."""
    # The upload has been saved, so neither an outage nor an older arena may fail the command.
    with suppress(CommandError):
        for status in client.fetch_tournament_statuses(version):
            _print_status(f"{status.message} {status.page}")


def _describe_state(version: "Version") -> str:
    if version.obstacle:
        return f"The bot is waiting. {version.obstacle}"
    if version.queue_position:
        return f"The bot is number {version.queue_position} in the queue for a worker."
    return _STATE_MESSAGES.get(version.state, "The bot is waiting.")


def _print_status(status: str) -> None:
    print(escape(status), file=sys.stderr)


def _print_result(version: "Version") -> None:
    from matches import packages

    if version.checklist:
        print_steps(version.checklist.steps)
        if version.checklist.failure:
            print_failure(version.checklist.failure)
    elif version.state == "failed":
        print_steps([packages.CheckStep("build", False)])
        print_failure(packages.CheckFailure.from_build_log(version.build_log or ""))
    verdict, colour = ("is live", "green") if version.state == "ready" else ("failed", "red")
    line = escape(f"{version.bot} v{version.number} {verdict}: {version.page}")
    make_console().print(f"\n{line}", style=f"bold {colour}", soft_wrap=True)
