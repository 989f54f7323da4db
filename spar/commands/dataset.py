"""`spar dataset`: turns replays into arrays for training a model."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from spar import options
from spar.errors import CommandError, UsageError
from spar.output import escape, print_json
from spar.progress import show_progress

MAX_NAMES_SHOWN = 20


def run(
    paths: Annotated[
        list[Path],
        typer.Argument(
            metavar="REPLAY...",
            exists=True,
            help="A .json or .json.gz file, or a folder, zip or tar archive of such files.",
        ),
    ],
    output: Annotated[
        Path,
        typer.Option("--output", "-o", metavar="FILE.npz", dir_okay=False, help="Where to write."),
    ],
    bots: Annotated[
        list[str] | None,
        typer.Option(
            "--bot",
            metavar="NAME",
            help="Keep only this bot's decisions. Use its name in the replays. Can be repeated.",
        ),
    ] = None,
    reward: Annotated[
        Literal["points", "win"],
        typer.Option(help="Reward a decision by its round's points, or by its game's result."),
    ] = "points",
    as_json: options.Json = False,
) -> None:
    """Turn replays into arrays for training a model.

    The file has one row for each decision, in the NumPy arrays observation, action_mask, action and
    reward.
    """
    from matches.replay import ReplayError
    from matches.wording import pluralise
    from spades.encoding import OBSERVATION_SIZE
    from spar.extras import describe_missing_extra
    from spar.files import write_atomically
    from spar.replay_input import is_same_bot, read_replays, skip_damaged

    try:
        from spar.training.dataset import Dataset
    except ModuleNotFoundError:
        raise CommandError(describe_missing_extra("training")) from None

    # This also keeps a replay from being overwritten by mistake.
    if output.suffix.lower() != ".npz":
        raise UsageError(f"The output's name must end in .npz, as in {output.stem}.npz.")
    dataset = Dataset(bots or (), reward)
    output.parent.mkdir(parents=True, exist_ok=True)
    # The file is opened first, so that a folder that cannot be written to fails at once.
    with write_atomically(output) as file:
        with show_progress("replays", None) as bar:
            for name, replay in read_replays(paths):
                try:
                    dataset.add(name, replay)
                except ReplayError as error:
                    skip_damaged(name, error, paths)
                bar.advance()
        unknown = [
            each for each in bots or () if not any(is_same_bot(each, name) for name in dataset.bots)
        ]
        if unknown:
            names = sorted(dataset.bots)
            more = ["…"] if len(names) > MAX_NAMES_SHOWN else []
            raise UsageError(
                f"No bot in these replays is named {unknown[0]!r}. "
                f"Their names are: {', '.join(names[:MAX_NAMES_SHOWN] + more)}."
            )
        if not dataset.row_count:
            raise CommandError("These replays have no decision to keep, so nothing was written.")
        dataset.save(file)

    games, decisions = len(dataset.replays), dataset.row_count
    if as_json:
        print_json({"output": str(output), "games": games, "decisions": decisions})
    else:
        megabytes = max(decisions * OBSERVATION_SIZE / 1e6, 1)
        print(
            f"Wrote {pluralise(decisions, 'decision')} from {pluralise(games, 'game')} to "
            f"{escape(output)}. Once loaded, the observations take about {megabytes:,.0f} MB."
        )
