"""Plays games between Python functions, with no sandbox and no clock. The replays are valid."""

from collections.abc import Callable, Iterator, Sequence

import msgspec

from matches import protocol, seating
from matches.faults import BotFault
from matches.protocol import Answer, Message
from matches.referee import PlayedGame, Referee
from matches.replies import read_reply
from matches.settings import MatchSettings

# It is given every request except `hello`, and returns an action, or an action and a note.
# An exception counts as a crash.
Strategy = Callable[[Message], int | str | tuple[int | str, str]]


def play_in_process(
    terms: MatchSettings, bots: Sequence[tuple[str, Strategy]], boards: range
) -> Iterator[PlayedGame]:
    """Play each board at every table, like `referee.play_boards`. A bot is (name, function)."""
    lineup = seating.lineup(terms.rules, len(bots))
    for table in seating.tables(terms.rules):
        occupants = [_FunctionOccupant(*bots[bot]) for bot in lineup]
        for board in boards:
            yield Referee(terms, occupants, lineup, board, table).play(lambda: None, is_last=False)


class _FunctionOccupant:
    version: int | None = None

    def __init__(self, name: str, strategy: Strategy) -> None:
        self.name = name
        self._strategy = strategy

    def begin_game(self) -> int:
        return 1

    def ask(self, request: Message, bank_ms: int) -> Answer:
        if request["type"] == "hello":
            return "ready", 0, None
        try:
            answer = self._strategy(msgspec.to_builtins(request))
        except Exception as error:
            raise BotFault("crash", f"It raised {error!r:.200}.", "Fix that error.") from error
        action, note = answer if isinstance(answer, tuple) else (answer, None)
        reply = protocol.encode_line({"id": request["id"], "action": action, "note": note})
        action, note = read_reply(reply, request["id"], request["legal"])
        return action, 0, note

    def tell(self, message: Message) -> None:
        pass

    def end_game(self, is_last: bool) -> str:
        return ""
