"""`spar new`: creates a starter bot."""

from pathlib import Path
from typing import Annotated

import typer

from matches.house_bots import SUGGESTED_OPPONENT
from spar.errors import CommandError, UsageError
from spar.output import escape, join_command


def run(
    folder: Annotated[
        Path, typer.Argument(metavar="DIR", help="The folder to create. The bot is named after it.")
    ],
    language: Annotated[
        str,
        typer.Option(
            "--language",
            "-l",
            metavar="NAME",
            help="The language: python, javascript, typescript, c, cpp, java, go or rust.",
        ),
    ] = "python",
) -> None:
    """Create a starter bot in a folder.

    Existing files are never overwritten.
    """
    from matches.packages import LANGUAGES, STARTERS
    from matches.packages.languages import find_language_key
    from matches.packages.starters import find_starter_entry, read_starter

    key = find_language_key(language)
    if key not in STARTERS:
        raise UsageError(
            f"There is no starter for {language!r}. Choose one of {', '.join(STARTERS)}."
        )
    files = {folder / file.name: b"".join(file.content) for file in read_starter(key)}
    if existing := [path for path in files if path.exists() or path.is_symlink()]:
        raise CommandError(
            f"{existing[0]} already exists, so nothing was written. Choose another folder."
        )
    for path, content in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    strategy = folder / find_starter_entry(key)
    bot = join_command([folder])
    report = (
        f"Your {LANGUAGES[key].name} bot is ready. To change how it plays, edit {strategy}.\n\n"
        f"To test it and play a match, run:\n  spar check {bot}\n"
        f"  spar match {bot} {SUGGESTED_OPPONENT}"
    )
    print(escape(report, multiline=True))
