"""`spar worker`: runs jobs for an arena on another machine."""

from pathlib import Path
from typing import Annotated
from urllib.parse import urlsplit

import typer

from spar.errors import CommandError, UsageError
from spar.options import Cores, SandboxName


def run(
    site: Annotated[str, typer.Option(envvar="SPAR_SITE", metavar="URL", help="The arena's URL.")],
    broker: Annotated[
        str,
        typer.Option(
            envvar="SPAR_BROKER_URL",
            metavar="URL",
            help="The URL of the arena's broker, such as redis://host:6379/0.",
        ),
    ],
    token: Annotated[
        str,
        typer.Option(
            "--token",
            envvar="SPAR_WORKER_TOKEN",
            metavar="TOKEN",
            help="The worker's token, from `spar manage worker_token NAME`.",
        ),
    ] = "",
    token_file: Annotated[
        Path | None,
        typer.Option(
            envvar="SPAR_WORKER_TOKEN_FILE", metavar="FILE", help="A file that contains the token."
        ),
    ] = None,
    sandbox: SandboxName = "bubblewrap",
    cores: Cores = None,
    name: Annotated[
        str,
        typer.Option(
            "--name",
            metavar="NAME",
            help="The worker's name on the status page.  [default: the host name]",
            show_default=False,
        ),
    ] = "",
    cache: Annotated[
        Path | None,
        typer.Option(envvar="SPAR_WORKER_CACHE", metavar="DIR", help="The folder for built bots."),
    ] = None,
) -> None:
    """Run an arena's builds, checks and matches on this machine.

    The worker runs until you press Ctrl-C or send it SIGTERM. It then returns its unfinished jobs
    to the arena's queue.
    """
    from matches.packages.builds.build_cache import get_user_cache_dir
    from spar.supervisor import Supervisor
    from spar.worker_process import make_worker_process

    if token_file is not None:
        token = token_file.read_text(encoding="utf-8-sig", errors="replace")
    token = token.strip()
    if not (token and token.isascii() and token.isprintable()):
        raise UsageError(
            "A worker needs a token: give --token-file, --token or SPAR_WORKER_TOKEN. "
            "The operator can create one with `spar manage worker_token NAME`."
        )
    if not _is_url(site, "http", "https"):
        raise UsageError("--site must be the arena's full URL, such as https://spar.example.org.")
    if not _is_url(broker, "redis", "rediss", "redis+socket", "filesystem"):
        raise UsageError(
            "--broker must be the arena's SPAR_BROKER_URL, such as redis://host:6379/0."
        )
    child = make_worker_process(
        site=site,
        token=token,
        broker=broker,
        sandbox=sandbox,
        cores=cores,
        name=name,
        cache=cache or get_user_cache_dir() / "worker",
    )
    if not Supervisor([child], lambda line: typer.echo(line, err=True)).run():
        raise CommandError("This worker cannot join the arena. See the error above.")


def _is_url(text: str, *schemes: str) -> bool:
    try:
        return text.partition("://")[0] in schemes and urlsplit(text).port != 0
    except ValueError:
        return False
