"""Exports a list of games, each of which opens in the viewer."""

from collections.abc import Callable, Mapping, Sequence
from html import escape

from matches.replay import Replay
from matches.review import Review
from matches.wording import pluralise
from viewer import formatting, result_text
from viewer.collection import Collection, render_table


def export_game_list(
    title: str,
    boards: Sequence[Mapping[str, Replay]],
    on_board: Callable[[], None] = lambda: None,
    find_review: Callable[[Replay], Review | None] = lambda _: None,
) -> str:
    """Return the page. Each board has its replays by file name."""
    collection, rows = Collection(), []
    for board in boards:
        reviews = {file: each for file in board if (each := find_review(board[file]))}
        collection.add_board(board, reviews)
        on_board()
        for file, replay in board.items():
            others = [other.table for other in board.values() if other is not replay]
            links = f'<a href="{collection.get_url(file)}">Watch</a>'
            if others:
                url = collection.get_url(file, f"round=1&beside={others[0]}")
                links += f' <a href="{url}">Side by side</a>'
            if file in reviews:
                links += f' <a href="{collection.get_url(file, "review")}">Review</a>'
            sides = formatting.format_title(formatting.get_side_names(replay))
            rows.append(
                f'<tr><th scope="row">Board {replay.board}, table {replay.table}'
                f"<small>{escape(sides)}</small></th>"
                f"<td>{escape(result_text.describe_result(replay))}<small>{escape(file)}</small></td>"
                f"<td>{links}</td></tr>"
            )
    table = render_table("c-games", "Games", ["Game", "Result", "Open"], rows)
    body = (
        f"<header><h1>{escape(title)}</h1>"
        f'<p class="c-muted">{pluralise(len(rows), "game")} on {pluralise(len(boards), "board")}. '
        "To see where each bot loses points, run <code>spar report</code>.</p></header>"
        '<input class="c-filter" type="search" placeholder="Filter, such as: mybot won" '
        'aria-label="Filter the games">'
        f'<div class="c-card">{table}</div>'
    )
    return collection.export(title, body)
