"""A tournament's format: its kind, its options, and its rules in words."""

from dataclasses import dataclass
from enum import StrEnum

from ranking.tournaments import round_robin, swiss_rounds
from ranking.tournaments.fixtures import TIE_BREAK_BOARDS, TIE_BREAK_STEP
from spades.match_scoring import MATCH_RULE

MAX_ENTRANTS = 256
MAX_SWISS_ROUNDS = 30


class FormatError(ValueError):
    """The format cannot be played. The message says why."""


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
    """A league (round robin or Swiss), a knockout, or a league whose `top` play a knockout."""

    kind: FormatKind
    sides: int = 2
    rounds: int | None = None
    top: int | None = None
    third_place: bool = False

    def __post_init__(self) -> None:
        if self.rounds is not None and self.kind != FormatKind.SWISS:
            raise FormatError("Only a Swiss tournament lets you choose the number of rounds.")
        if self.rounds is not None and not 1 <= self.rounds <= MAX_SWISS_ROUNDS:
            raise FormatError(f"A Swiss tournament must have from 1 to {MAX_SWISS_ROUNDS} rounds.")
        if self.top is not None and not self.has_league:
            raise FormatError("Only a round robin or a Swiss stage can be followed by a knockout.")
        if self.top is not None and not 2 <= self.top <= MAX_ENTRANTS:
            raise FormatError(f"From 2 to {MAX_ENTRANTS} entrants can advance to the knockout.")
        if self.has_knockout and self.sides != 2:
            raise FormatError(
                f"A knockout match is between two bots, but these rules have {self.sides} sides. "
                "Choose round robin or Swiss with no knockout, or choose rules with two sides."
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
        """The match points for a bye: a win with two sides, and an average result with more.

        With three or four sides, a win is worth too much to give without a match.
        """
        return max(1, (self.sides - 1) / 2) if self.has_league else 0

    @property
    def min_size(self) -> int:
        return self.sides

    def check_size(self, size: int) -> None:
        if size < self.sides:
            raise FormatError(
                f"These rules have {self.sides} sides, so a tournament needs at least "
                f"{self.sides} entrants. This one has {size}."
            )
        if size > MAX_ENTRANTS:
            raise FormatError(
                f"A tournament can have at most {MAX_ENTRANTS} entrants. This one has {size}."
            )

    def league_rounds(self, size: int) -> int:
        if self.kind == FormatKind.ROUND_ROBIN:
            return len(round_robin.schedule(size, self.sides))
        if self.kind == FormatKind.SWISS:
            # By default it is log2(size), rounded up: enough to leave at most one entrant unbeaten.
            return self.rounds or (size - 1).bit_length()
        return 0

    def matches(self, size: int) -> int:
        """Return the largest number of matches that can be played."""
        if self.kind == FormatKind.DOUBLE:
            return 2 * size - 1
        if self.kind == FormatKind.ROUND_ROBIN:
            league_matches = round_robin.match_count(size, self.sides)
        else:
            league_matches = self.league_rounds(size) * (size // self.sides)
        if not self.has_knockout:
            return league_matches
        knockout_size = min(self.top or size, size)
        return league_matches + knockout_size - 1 + (self.third_place and knockout_size >= 4)

    def warnings(self, size: int) -> list[str]:
        """Warn the organiser if a Swiss tournament may need rematches or second byes.

        The warnings assume that nobody withdraws. A size that `check_size` refuses has no warnings.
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
        max_rounds = min(without_rematch, without_second_bye)
        fewer_rounds = "1 round" if max_rounds == 1 else f"at most {max_rounds} rounds"
        alternative = "choose a round robin" if self.sides == 2 else "add more entrants"
        return [
            f"With {size} entrants and {rounds} rounds, {', and '.join(problems)}. "
            f"To avoid that, play {fewer_rounds} or {alternative}."
        ]

    def describe(self) -> list[str]:
        """Return the rules for scoring and tie-breaks, as short paragraphs."""
        paragraphs = [MATCH_RULE]
        if self.has_league:
            paragraphs += self._describe_league()
        if self.top:
            paragraphs.append(
                f"The top {self.top} bots advance to a knockout, and are seeded in the order of "
                "the standings."
            )
        if self.has_knockout:
            paragraphs += [
                "In the knockout, the top seeds get any byes and meet each other as late as "
                "possible.",
                f"A tied knockout match gets {TIE_BREAK_STEP} extra boards at a time, up to "
                f"{TIE_BREAK_BOARDS} in all. If it is still tied, the better seed advances.",
            ]
        if self.kind == FormatKind.DOUBLE:
            paragraphs.append(
                "A bot moves to the lower bracket after its first loss, and is eliminated after "
                "its second. So if the winner of the lower bracket wins the grand final, the two "
                "bots play a deciding final."
            )
        paragraphs.append(
            "A bot that withdraws cannot finish first, and a disqualified bot finishes last."
            + (" Their earlier knockout matches still count." if self.has_knockout else "")
        )
        return paragraphs

    def _describe_league(self) -> list[str]:
        if self.sides == 2:
            scoring = "A win is worth 1 match point, and a draw is worth ½."
            withdrawal = "its remaining opponents win by walkover"
        else:
            scoring = (
                f"Each match has {self.sides} bots. A bot gets 1 match point for each bot that "
                "finishes below it, and ½ for each bot that ties with it."
            )
            withdrawal = "the other bots in its remaining matches share first place without playing"
        if self.kind == FormatKind.SWISS:
            scoring += f" A bye is worth {self.bye_points:g}."
            first_tie_break = "Buchholz score"
            definition = (
                " A bot's Buchholz score is the sum of its opponents' match points. For a bye or "
                "a disqualified opponent, the bot's own match points are used instead."
            )
            withdrawal = "it is not paired again"
        else:
            first_tie_break = "the match points that they scored against each other"
            definition = ""
        return [
            scoring,
            f"Bots with equal match points are ranked by {first_tie_break}, then by percentage of "
            f"games won, then by average score difference per game, then by seed.{definition}",
            f"When a bot withdraws, its earlier results still count and {withdrawal}. "
            "A disqualified bot also forfeits the matches that it has already played, and those "
            "games do not count in any tie-break.",
        ]
