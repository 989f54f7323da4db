"""What an organiser chooses: the kind of tournament and its options."""

from dataclasses import dataclass
from enum import StrEnum

from ranking.tournaments import round_robin, swiss_rounds
from ranking.tournaments.fixtures import TIE_BREAK_BOARDS, TIE_BREAK_STEP
from spades.match_scoring import MATCH_RULE

MAX_ENTRANTS = 256
MAX_SWISS_ROUNDS = 30


class FormatError(ValueError):
    """A format that cannot be played. The message says why."""


class FormatKind(StrEnum):
    ROUND_ROBIN = "round-robin"
    SWISS = "swiss"
    SINGLE = "single-elimination"
    DOUBLE = "double-elimination"

    @property
    def label(self) -> str:
        return self.replace("-", " ").capitalize()


@dataclass(frozen=True)
class Format:
    """A league (round robin or Swiss), a knockout, or a league whose `top` go on to a knockout."""

    kind: FormatKind
    sides: int = 2
    rounds: int | None = None
    top: int | None = None
    third_place: bool = False

    def __post_init__(self) -> None:
        if self.rounds is not None and self.kind != FormatKind.SWISS:
            raise FormatError("Only a Swiss tournament has a number of rounds to choose.")
        if self.rounds is not None and not 1 <= self.rounds <= MAX_SWISS_ROUNDS:
            raise FormatError(f"A Swiss tournament has from 1 to {MAX_SWISS_ROUNDS} rounds.")
        if self.top is not None and not self.has_league:
            raise FormatError("Only a round robin or a Swiss stage sends its top on to a knockout.")
        if self.top is not None and not 2 <= self.top <= MAX_ENTRANTS:
            raise FormatError(f"From 2 to {MAX_ENTRANTS} entrants can go on to the knockout.")
        if self.has_knockout and self.sides != 2:
            raise FormatError(
                f"A knockout match is between two bots, and these rules seat {self.sides} sides. "
                "Choose round robin or Swiss with no knockout, or rules for two sides."
            )
        if self.third_place and (self.kind == FormatKind.DOUBLE or not self.has_knockout):
            raise FormatError("Only a single-elimination knockout has a match for third place.")

    @property
    def has_league(self) -> bool:
        return self.kind in (FormatKind.ROUND_ROBIN, FormatKind.SWISS)

    @property
    def has_knockout(self) -> bool:
        return not self.has_league or self.top is not None

    @property
    def label(self) -> str:
        return self.kind.label + (f", then a knockout of the top {self.top}" if self.top else "")

    @property
    def bye_points(self) -> float:
        """A win between two sides. At a larger table a win is worth too much to give away."""
        return max(1, (self.sides - 1) / 2) if self.has_league else 0

    def check_size(self, size: int) -> None:
        if size < self.sides:
            raise FormatError(
                f"These rules seat {self.sides} sides, so a tournament needs at least "
                f"{self.sides} entrants. It has {size}."
            )
        if size > MAX_ENTRANTS:
            raise FormatError(f"A tournament has at most {MAX_ENTRANTS} entrants, not {size}.")

    def league_rounds(self, size: int) -> int:
        if self.kind == FormatKind.ROUND_ROBIN:
            return len(round_robin.schedule(size, self.sides))
        if self.kind == FormatKind.SWISS:
            return self.rounds or (size - 1).bit_length()
        return 0

    def matches(self, size: int) -> int:
        """How many matches are played at most."""
        if self.kind == FormatKind.DOUBLE:
            return 2 * size - 1
        if self.kind == FormatKind.ROUND_ROBIN:
            league = round_robin.match_count(size, self.sides)
        else:
            league = self.league_rounds(size) * (size // self.sides)
        if not self.has_knockout:
            return league
        field = min(self.top or size, size)
        return league + field - 1 + (self.third_place and field >= 4)

    def warnings(self, size: int) -> list[str]:
        """Sentences for the organiser, if Swiss cannot rule out rematches or second byes.

        They suppose that nobody withdraws. A size that `check_size` refuses has no warnings.
        """
        if self.kind != FormatKind.SWISS or not self.sides <= size <= MAX_ENTRANTS:
            return []
        rounds, byes = self.league_rounds(size), size % self.sides
        without_rematch = swiss_rounds.rounds_without_rematch(size, self.sides, rounds)
        without_second_bye = size // byes if byes else rounds
        problems = []
        if rounds > without_rematch:
            problems.append(f"some bots {'will' if self.sides == 2 else 'may'} meet more than once")
        if rounds > without_second_bye:
            problems.append("some bots will get more than one bye")
        if not problems:
            return []
        most = min(without_rematch, without_second_bye)
        fewer = "1 round" if most == 1 else f"at most {most} rounds"
        other = "choose a round robin" if self.sides == 2 else "add more entrants"
        return [
            f"With {size} entrants and {rounds} rounds, {', and '.join(problems)}. "
            f"To avoid that, play {fewer} or {other}."
        ]

    def describe(self) -> list[str]:
        """The scoring and the tie-breaks, in plain words."""
        lines = [MATCH_RULE]
        if self.has_league:
            lines += self._describe_league()
        if self.top:
            lines.append(f"The top {self.top} go on to a knockout, seeded by their places.")
        if self.has_knockout:
            lines += [
                "In the knockout the top seeds get the byes, and meet as late as they can.",
                f"A level knockout match gets {TIE_BREAK_STEP} more boards at a time, up to "
                f"{TIE_BREAK_BOARDS} more. If it is still level, the better seed goes through.",
            ]
        if self.kind == FormatKind.DOUBLE:
            lines.append(
                "A first loss sends a bot to the lower bracket, and a second puts it out. So if "
                "the lower bracket's winner takes the grand final, the two play once more."
            )
        lines.append(
            "A withdrawn bot cannot be first, and a disqualified bot is placed last."
            + (" The knockout matches that they have played stand." if self.has_knockout else "")
        )
        return lines

    def _describe_league(self) -> list[str]:
        if self.sides == 2:
            points = "A win gives 1 point and a draw ½."
            withdrawal = "its remaining opponents win by walkover"
        else:
            points = (
                f"A match seats {self.sides} bots, and gives each 1 point for every bot that it "
                "finishes above and ½ for every bot level with it."
            )
            withdrawal = "the others at its remaining tables share first place without playing"
        if self.kind == FormatKind.SWISS:
            points += f" A bye gives {self.bye_points:g}."
            first = (
                "the sum of their opponents' points (Buchholz; a bye or a disqualified opponent "
                "counts as their own)"
            )
            withdrawal = "it is not paired again"
        else:
            first = "the points that they took from each other"
        return [
            points,
            f"Bots level on points are ordered by {first}, then by their share of games won, "
            "then by their average margin in a game, then by seed.",
            f"When a bot withdraws, its results stand and {withdrawal}. "
            "A disqualified bot also forfeits the matches that it has played, and their games "
            "count in no tie-break.",
        ]
