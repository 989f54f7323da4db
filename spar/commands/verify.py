"""`spar verify`: play replays again."""

from pathlib import Path
from typing import Annotated

import typer

from matches.wording import pluralise
from spar import options
from spar.errors import Failure
from spar.output import plain, print_json
from spar.progress import progress


def run(
    paths: Annotated[
        list[Path], typer.Argument(metavar="REPLAY...", exists=True, show_default=False)
    ],
    seed_hash: Annotated[
        str | None,
        typer.Option(metavar="HASH", help="What the match published before it was played."),
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Check each replay's deals against its seed, and every action and score against the rules.

    A REPLAY is a .json or .json.gz file, or a folder, zip or tar archive of them.
    """
    from matches.replay import ReplayError, decode, verify
    from matches.replay.files import find_replays

    def objection(data: bytes | ReplayError) -> str | None:
        if isinstance(data, ReplayError):
            return str(data)
        try:
            replay = decode(data)
            verify(replay)
        except ReplayError as error:
            return str(error)
        if seed_hash is not None and replay.match.seed_hash != seed_hash.strip().lower():
            return "Its seed does not have the hash that you gave."
        return None

    checked, failures = 0, []
    with progress("replays", None) as bar:
        for path in paths:
            before = checked
            for name, data in find_replays(path):
                checked += 1
                bar.advance()
                if problem := objection(data):
                    failures.append({"replay": name, "problem": problem})
            if checked == before:
                raise Failure(f"There is no replay (*.json or *.json.gz) in {path}.")

    if as_json:
        print_json({"replays": checked, "failures": failures})
    elif failures:
        for failure in failures:
            print(plain(f"{failure['replay']}: {failure['problem']}"))
        verb = "does" if len(failures) == 1 else "do"
        print(f"{len(failures):,} of {pluralise(checked, 'replay')} {verb} not hold.")
    else:
        verb = "holds" if checked == 1 else "hold"
        print(f"{pluralise(checked, 'replay')} {verb}: deals, seating, actions, scores and result.")
    if failures:
        raise typer.Exit(1)
