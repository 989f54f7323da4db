"""Games between plain functions: no sandbox and no clock, but true replays, and quickly."""

from collections.abc import Callable, Iterator, Sequence

import msgspec

from matches import protocol, seating
from matches.faults import BotFault
from matches.protocol import Answer, Message
from matches.referee import PlayedGame, Referee
from matches.replies import read_reply
from matches.settings import MatchSettings

# Takes a request, `hello` aside. Gives an action, or an action and a note. Raising is a crash.
Strategy = Callable[[Message], int | str | tuple[int | str, str]]


def play_in_process(
    terms: MatchSettings, bots: Sequence[tuple[str, Strategy]], boards: range
) -> Iterator[PlayedGame]:
    """As `referee.play_boards`, for bots given by name and function."""
    lineup = seating.lineup(terms.rules, len(bots))
    for table in seating.tables(terms.rules):
        occupants = [_Function(*bots[bot]) for bot in lineup]
        for board in boards:
            yield Referee(terms, occupants, lineup, board, table).play(lambda: None, is_last=False)


class _Function:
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
            raise BotFault("crash", f"It raised {error!r:.200}.", "Mend that error.") from error
        action, note = answer if isinstance(answer, tuple) else (answer, None)
        reply = protocol.encode_line({"id": request["id"], "action": action, "note": note})
        action, note = read_reply(reply, request["id"], request["legal"])
        return action, 0, note

    def tell(self, message: Message) -> None:
        pass

    def end_game(self, is_last: bool) -> str:
        return ""
