"""The base class for the kinds of decision that a seat makes."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Generic, TypeVar

from spades.errors import short_repr
from spades.state import RoundState

Action = int | str
ActionType = TypeVar("ActionType", int, str)


class Decision(ABC, Generic[ActionType]):
    """One kind of decision: when it is asked, which actions are legal, and what they do."""

    name: str  # The request's `type` in the protocol.

    def is_asked(self, state: RoundState, seat: int) -> bool:
        """Whether the seat has to make this decision, given what has happened in the round."""
        return True

    @abstractmethod
    def legal_actions(self, state: RoundState, seat: int) -> Sequence[ActionType]: ...

    @abstractmethod
    def apply(self, state: RoundState, seat: int, action: ActionType) -> None:
        """Change the state by an action that is known to be legal."""

    def explain_illegal(self, state: RoundState, seat: int, action: object) -> str:
        """Return a message that states the rule which the action breaks."""
        choices = " or ".join(map(repr, self.legal_actions(state, seat)))
        return f"The answer to {self.name!r} must be {choices}, not {short_repr(action)}."
