"""`spar up`: runs a whole arena on this machine."""

from pathlib import Path
from typing import Annotated

import typer

from spar.options import Cores, SandboxName


def run(
    port: Annotated[
        int,
        typer.Option(
            min=0, max=65535, metavar="N", help="The site's port. Use 0 for any free port."
        ),
    ] = 8000,
    data: Annotated[
        Path, typer.Option(envvar="SPAR_DATA", metavar="DIR", help="The arena's data folder.")
    ] = Path("spar-data"),
    host: Annotated[
        str,
        typer.Option(
            metavar="ADDRESS",
            help="The address to listen on. Use 0.0.0.0 to let other machines connect.",
        ),
    ] = "127.0.0.1",
    sandbox: SandboxName = "bubblewrap",
    cores: Cores = None,
) -> None:
    """Run a whole arena on this machine.

    This starts the site, the scheduler and a worker. Press Ctrl-C to stop them. The next run
    continues with the same data.
    """
    from spar.embedded_arena import serve

    serve(data.expanduser().resolve(), host, port, sandbox, cores)
