"""`spar new`: creates a starter bot, or a copy of a house bot."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from matches.house_bots import HOUSE_PREFIX, SUGGESTED_OPPONENT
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
    original: Annotated[
        str | None,
        typer.Option(
            "--from",
            metavar="house:NAME",
            help="Copy a house bot instead. The copy of house:counter is ready for spar tune.",
        ),
    ] = None,
    template: Annotated[
        Literal["network"] | None,
        typer.Option(
            "--template",
            metavar="NAME",
            help="Create a project instead. The template network is a neural network to train.",
        ),
    ] = None,
) -> None:
    """Create a starter bot in a folder, or copy a house bot.

    Existing files are never overwritten.
    """
    from matches.packages import STARTERS
    from matches.packages.languages import find_language_key

    key = find_language_key(language)
    if key not in STARTERS:
        raise UsageError(
            f"There is no starter for {language!r}. Choose one of {', '.join(STARTERS)}."
        )
    if original is not None and template:
        raise UsageError("Give either --from or --template.")
    if (original is not None or template) and key != "python":
        raise UsageError("House bots and templates are written in Python. Leave out --language.")
    if original is not None:
        report = _copy_house_bot(folder, original)
    elif template:
        report = _copy_template(folder, template)
    else:
        report = _create_starter(folder, key)
    print(escape(report, multiline=True))


def _create_starter(folder: Path, language: str) -> str:
    from matches.packages import LANGUAGES
    from matches.packages.starters import find_starter_entry, read_starter

    _write_files(folder, {file.name: b"".join(file.content) for file in read_starter(language)})
    strategy = folder / find_starter_entry(language)
    bot = join_command([folder])
    return (
        f"Your {LANGUAGES[language].name} bot is ready. To change how it plays, edit {strategy}."
        f"\n\nTo test it and play a match, run:\n  spar check {bot}\n"
        f"  spar match {bot} {SUGGESTED_OPPONENT}"
    )


def _copy_template(folder: Path, name: str) -> str:
    from matches.packages.starters import read_template

    _write_files(folder, {file.name: b"".join(file.content) for file in read_template(name)})
    return (
        f"Your project is ready. Its bot can play once {folder / 'train.py'} has trained it.\n"
        "The manual's page on training has the steps: docs/training.md, or /docs/training/ on "
        "an arena."
    )


def _copy_house_bot(folder: Path, original: str) -> str:
    from matches.packages import HOUSE_BOTS
    from matches.packages.house_copies import copy_house_bot
    from matches.packages.layouts.manifest import MANIFEST_NAME

    name = original.strip().lower().removeprefix(HOUSE_PREFIX)
    if name not in HOUSE_BOTS:
        choices = ", ".join(HOUSE_PREFIX + each for each in HOUSE_BOTS)
        raise UsageError(f"There is no house bot {original!r}. Choose one of {choices}.")
    files = copy_house_bot(name)
    _write_files(folder, files)
    bot, house_bot = join_command([folder]), HOUSE_PREFIX + name
    report = (
        f"Your copy of {house_bot} is ready. To change how it plays, edit {folder / 'bot.py'}.\n\n"
        f"To find out whether a change helped, run:\n  spar duel {bot} {house_bot}"
    )
    if MANIFEST_NAME in files:
        report += (
            f"\n\nIts parameters are in {folder / MANIFEST_NAME}. To search for better values, "
            f"run:\n  spar tune {bot}"
        )
    return report


def _write_files(folder: Path, files: dict[str, bytes]) -> None:
    paths = {folder / name: content for name, content in files.items()}
    if existing := [path for path in paths if path.exists() or path.is_symlink()]:
        raise CommandError(
            f"{existing[0]} already exists, so nothing was written. Choose another folder."
        )
    for path, content in paths.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
