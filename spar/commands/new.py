import shlex
from pathlib import Path
from typing import Annotated

import typer

from matches.house_bots import SUGGESTED_OPPONENT
from spar.errors import Failure, WrongCall
from spar.output import plain


def run(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Its name is the bot's.")],
    language: Annotated[
        str,
        typer.Option(
            "--language", "-l", metavar="L", help="python, javascript, c, cpp, java, go or rust."
        ),
    ] = "python",
) -> None:
    """Write a starter bot into a folder. No file that is there is overwritten."""
    from matches.packages import LANGUAGES, STARTERS
    from matches.packages.languages import language_key
    from matches.packages.starters import starter_files

    key = language_key(language)
    if key not in STARTERS:
        raise WrongCall(f"There is no starter for {language!r}. Choose {', '.join(STARTERS)}.")
    files = {folder / file.name: b"".join(file.content) for file in starter_files(key)}
    if taken := [path for path in files if path.exists() or path.is_symlink()]:
        raise Failure(f"{taken[0]} is there already, so nothing was written. Choose a new folder.")
    for path, content in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    strategy = next(path for path, content in files.items() if b"Its strategy is" in content)
    bot = shlex.quote(str(folder))
    report = (
        f"Wrote a {LANGUAGES[key].name} bot. Its strategy is in {strategy}.\n\n"
        f"Next:\n  spar check {bot}\n  spar match {bot} {SUGGESTED_OPPONENT}"
    )
    print(plain(report, lines=True))
