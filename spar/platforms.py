"""What differs between operating systems, and between the full package and the author's tools."""

import sys

import typer
from typer.core import TyperCommand

from spar.errors import CommandError
from spar.extras import format_install_command, is_extra_installed

SYSTEM_NAME = {"win32": "Windows", "darwin": "macOS"}.get(sys.platform, "this system")


def warn_if_unsandboxed(parameter: typer.CallbackParam, name: str) -> str:
    """Print a notice if bots will run without a sandbox on a system where that is the default."""
    if name == parameter.default == "none":
        print(
            f"Note: on {SYSTEM_NAME}, bots run without a sandbox and can read and change your "
            "files. Run only bots that you trust.",
            file=sys.stderr,
        )
    return name


class ServerCommand(TyperCommand):
    """A command that runs part of an arena. If it cannot, it says so before it asks for options."""

    def parse_args(self, ctx: typer.Context, args: list[str]) -> list[str]:  # type: ignore[override]
        if not set(ctx.help_option_names) & set(args[:1]):
            _require_supported_system()
            _require_full_package()
        return super().parse_args(ctx, args)


def _require_supported_system() -> None:
    if sys.platform == "win32":
        raise CommandError(
            "An arena and its workers need Linux. On Windows, run them in WSL2 (`wsl --install`), "
            "or with Docker: run `docker compose up` in the folder of Spar's source code."
        )


def _require_full_package() -> None:
    """The wheel that an arena serves has the site's libraries only in its extra, `server`."""
    if not is_extra_installed("server"):
        raise CommandError(
            "This command needs the full package, and only the tools for bot authors are "
            f"installed. To add the rest, run:\n  {format_install_command('server')}"
        )
