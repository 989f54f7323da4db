"""What every kind of decision has in common."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Generic, TypeVar

from spades.errors import short_repr
from spades.state import RoundState

Action = int | str
Answer = TypeVar("Answer", int, str)


class Decision(ABC, Generic[Answer]):
    """One kind of question to a seat: when it is asked, what is legal, and what follows."""

    name: str  # The request's `type` in the protocol.

    def is_asked(self, state: RoundState, seat: int) -> bool:
        """False if what has happened so far spares the seat this question."""
        return True

    @abstractmethod
    def legal(self, state: RoundState, seat: int) -> Sequence[Answer]: ...

    @abstractmethod
    def apply(self, state: RoundState, seat: int, action: Answer) -> None:
        """Carry out an action that is known to be legal."""

    def explain_illegal(self, state: RoundState, seat: int, action: object) -> str:
        """The rule that an illegal action breaks."""
        choices = " or ".join(map(repr, self.legal(state, seat)))
        return f"The answer to {self.name!r} is {choices}, not {short_repr(action)}."
