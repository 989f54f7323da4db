"""`spar verify`: checks replays against their seeds and the rules."""

from pathlib import Path
from typing import Annotated

import typer

from spar import options
from spar.errors import CommandError
from spar.output import escape, print_json
from spar.progress import show_progress


def run(
    paths: Annotated[
        list[Path],
        typer.Argument(
            metavar="REPLAY...",
            exists=True,
            help="A .json or .json.gz file, or a folder, zip or tar archive of such files.",
        ),
    ],
    seed_hash: Annotated[
        str | None,
        typer.Option(
            metavar="HASH",
            help="Also check the seed against the hash that was published before the match.",
        ),
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Check that replays follow their seeds and the rules.

    Each game is played again from its seed, and every action and score is checked. The exit status
    is 1 if a replay is not valid.
    """
    from matches.replay import ReplayError, decode, verify
    from matches.replay.files import find_replays
    from matches.wording import pluralise

    given = 0

    def find_problem(data: bytes | ReplayError) -> str | None:
        nonlocal given
        if isinstance(data, ReplayError):
            return str(data)
        try:
            replay = decode(data)
            verify(replay, allow_given_deals=seed_hash is None)
        except ReplayError as error:
            return str(error)
        if seed_hash is not None and replay.match.seed_hash != seed_hash.strip().lower():
            return "Its seed does not match the hash that you gave."
        given += replay.given_deals
        return None

    checked, failures = 0, []
    with show_progress("replays", None) as bar:
        for path in paths:
            before = checked
            for name, data in find_replays(path):
                checked += 1
                bar.advance()
                if problem := find_problem(data):
                    failures.append({"replay": name, "problem": problem})
            if checked == before:
                raise CommandError(f"There is no replay (*.json or *.json.gz) in {path}.")

    if as_json:
        print_json({"replays": checked, "failures": failures, "given_deals": given})
    elif failures:
        for failure in failures:
            print(escape(f"{failure['replay']}: {failure['problem']}"))
        verb = "is" if len(failures) == 1 else "are"
        print(f"{len(failures):,} of {pluralise(checked, 'replay')} {verb} not valid.")
    else:
        verb = "is" if checked == 1 else "are"
        print(f"{pluralise(checked, 'replay')} {verb} valid.")
        parts = "seating" if given else "deals, seating"
        print(f"The {parts}, actions, scores and results were all checked.")
    if given and not as_json:
        games = pluralise(given, "game")
        print(
            f"In {games}, the cards were chosen with --deals, so no seed shows that they are fair."
        )
    if failures:
        raise typer.Exit(1)
