from pathlib import Path
from typing import Annotated

import typer

from spar.options import Cores, SandboxName


def run(
    port: Annotated[
        int, typer.Option(min=0, max=65535, metavar="N", help="0 takes any free port.")
    ] = 8000,
    data: Annotated[
        Path, typer.Option(envvar="SPAR_DATA", metavar="DIR", help="Where the arena is kept.")
    ] = Path("spar-data"),
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="0.0.0.0 lets other machines in.")
    ] = "127.0.0.1",
    sandbox: SandboxName = "bubblewrap",
    cores: Cores = None,
) -> None:
    """Run the whole arena on this machine: the site, the scheduler and a worker.

    Ctrl-C stops it all, and the next run goes on with the same data.
    """
    from spar.embedded_arena import serve

    serve(data.expanduser().resolve(), host, port, sandbox, cores)
