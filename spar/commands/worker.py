from pathlib import Path
from typing import Annotated
from urllib.parse import urlsplit

import typer

from spar.errors import Failure, WrongCall
from spar.options import Cores, SandboxName


def run(
    site: Annotated[
        str, typer.Option(envvar="SPAR_SITE", metavar="URL", help="The site's address.")
    ],
    broker: Annotated[
        str, typer.Option(envvar="SPAR_BROKER_URL", metavar="URL", help="Such as redis://host/0.")
    ],
    token: Annotated[
        str, typer.Option(envvar="SPAR_WORKER_TOKEN", help="From `spar manage worker_token NAME`.")
    ] = "",
    token_file: Annotated[
        Path | None,
        typer.Option(envvar="SPAR_WORKER_TOKEN_FILE", metavar="FILE", help="Holds the token."),
    ] = None,
    sandbox: SandboxName = "bubblewrap",
    cores: Cores = None,
    name: Annotated[
        str, typer.Option(help="On the status page (default: the host's name).", show_default=False)
    ] = "",
    cache: Annotated[
        Path | None,
        typer.Option(envvar="SPAR_WORKER_CACHE", metavar="DIR", help="Where it keeps built bots."),
    ] = None,
) -> None:
    """Play an arena's matches on this machine, one for each core, until it is stopped.

    On SIGTERM or Ctrl-C it hands back the matches that it has not finished.
    """
    from matches.packages.builds.build_cache import get_user_cache_dir
    from spar.supervisor import Supervisor
    from spar.worker_process import worker_child

    if token_file is not None:
        token = token_file.read_text(encoding="utf-8-sig", errors="replace")
    token = token.strip()
    if not (token and token.isascii() and token.isprintable()):
        raise WrongCall(
            "A worker needs a token: give --token-file, --token or SPAR_WORKER_TOKEN. "
            "The operator makes one with `spar manage worker_token NAME`."
        )
    if not _is_address(site, "http", "https"):
        raise WrongCall("--site is the site's whole address, such as https://spar.example.org.")
    if not _is_address(broker, "redis", "rediss", "redis+socket", "filesystem"):
        raise WrongCall("--broker is the site's SPAR_BROKER_URL, such as redis://host:6379/0.")
    child = worker_child(
        site=site,
        token=token,
        broker=broker,
        sandbox=sandbox,
        cores=cores,
        name=name,
        cache=cache or get_user_cache_dir() / "worker",
    )
    if not Supervisor([child], lambda line: typer.echo(line, err=True)).run():
        raise Failure("This worker cannot join the arena.")


def _is_address(text: str, *schemes: str) -> bool:
    try:
        return text.partition("://")[0] in schemes and urlsplit(text).port != 0
    except ValueError:
        return False
