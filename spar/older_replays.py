"""Warns when a folder of replays still has those of an earlier, longer run."""

import sys
from pathlib import Path

from matches.local import game_name
from matches.wording import pluralise
from spar.output import escape


def warn_of_older_replays(folder: Path | None, boards: int, tables: int) -> None:
    """They may be an older version's games, which a report cannot tell from the new ones."""
    if folder is None:
        return
    own = {game_name(board, table) for board in range(1, boards + 1) for table in range(tables)}
    if older := sum(path.stem not in own for path in folder.glob("board-*-table-*.json")):
        print(
            f"Warning: {escape(folder)} also has {pluralise(older, 'replay')} from an earlier run. "
            "spar report and spar dataset count all of them. To keep runs apart, give each its "
            "own folder.",
            file=sys.stderr,
        )
