"""Adds up what the reviews of many games say about each bot's decisions."""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from matches.protocol import Message
from matches.replay import Action, Fault, Playback, Replay
from matches.review import DecisionReview, Review
from matches.wording import pluralise
from ranking.gauntlet_score import t_quantile
from viewer.report.games import Bot
from viewer.report.situations import (
    HABIT_PHRASES,
    SITUATION_TITLES,
    classify_habit,
    classify_situation,
)

# With fewer hands, one blunder can decide which situation comes first.
MIN_HANDS = 100
# Losses are skewed, so the mean of fewer decisions has no useful interval.
MIN_DECISIONS = 10
# Fewer games are often all lost, or all won, by chance.
MIN_ONE_SIDED_GAMES = 4
# A sample is called biased if its share of wins is this far from that of all the games.
MAX_WIN_SHARE_GAP = 0.2


class PlacedDecision(NamedTuple):
    """A verdict, with where to find the decision and what the seat knew."""

    file: str
    board: int
    table: int
    step: int  # The viewer's step at which the seat was to decide.
    bot: Bot
    request: Message
    review: DecisionReview

    @property
    def situation(self) -> str:
        return classify_situation(self.bot.rules, self.request)

    @property
    def fragment(self) -> str:
        return build_decision_fragment(self.review.round, self.step, self.review.seat)


@dataclass
class Losses:
    """The points lost in a number of decisions."""

    count: int = 0
    total: float = 0
    squares: float = 0
    marks: Counter[str] = field(default_factory=Counter)
    habits: defaultdict[str, float] = field(default_factory=lambda: defaultdict(float))

    def add(self, decision: PlacedDecision) -> None:
        review = decision.review
        self.count += 1
        self.total += review.loss
        self.squares += review.loss**2
        if review.mark:
            self.marks[review.mark] += 1
        if review.loss > review.error:
            self.habits[classify_habit(decision.request, review)] += review.loss

    @property
    def mean(self) -> float:
        return self.total / max(self.count, 1)

    @property
    def error(self) -> float | None:
        """Half the width of Student's 95% interval of the mean."""
        if self.count < MIN_DECISIONS:
            return None
        variance = max(self.squares - self.total * self.mean, 0) / (self.count - 1)
        return t_quantile(self.count - 1) * math.sqrt(variance / self.count)

    @property
    def habit(self) -> str | None:
        """The kind of error that cost most, among the losses that exceed their sampling error."""
        return max(self.habits, key=self.habits.__getitem__, default=None)

    def format_mean(self) -> str:
        return f"{self.mean:.1f}" + ("" if self.error is None else f" ± {self.error:.1f}")


@dataclass
class BotDecisions:
    """One bot's reviewed decisions. A hand is one seat's part in one deal."""

    games: int = 0
    wins: int = 0
    hands: int = 0
    luck: float = 0  # The sum over its hands.
    bidding: float = 0
    play: float = 0
    overall: Losses = field(default_factory=Losses)
    by_situation: defaultdict[str, Losses] = field(default_factory=lambda: defaultdict(Losses))
    worst: list[PlacedDecision] = field(default_factory=list)

    @property
    def situations(self) -> list[tuple[str, Losses]]:
        """The costliest comes first."""
        return sorted(self.by_situation.items(), key=lambda item: -item[1].total)

    def get_share(self, losses: Losses) -> float:
        return losses.total / (self.overall.total or 1)

    @property
    def summary(self) -> str:
        return (
            f"In {pluralise(self.games, 'reviewed game')}, it lost {self.overall.format_mean()} "
            f"points a decision. Per hand, that is {self.bidding / self.hands:.1f} in bidding and "
            f"{self.play / self.hands:.1f} in play."
        )

    @property
    def advice(self) -> str | None:
        name, losses = self.situations[0]
        if not losses.habit:
            return None
        title = SITUATION_TITLES[name].lower()
        phrase = title if title.startswith("after") else f"when {title}"
        return (
            f"It loses most ({self.get_share(losses):.0%}) {phrase}. Its costliest habit there: "
            f"it {HABIT_PHRASES[losses.habit]}."
        )

    def list_warnings(self, games: int, wins: int) -> list[str]:
        """Say why the figures may mislead. The bot played `games` in all, reviewed or not."""
        warnings = []
        if abs(self.wins / self.games - wins / games) > MAX_WIN_SHARE_GAP:
            warnings.append(
                f"It won {self.wins:,} of the {pluralise(self.games, 'reviewed game')}, but "
                f"{wins:,} of all {games:,}. So they may not show how it usually plays."
            )
        elif self.games >= MIN_ONE_SIDED_GAMES and self.wins in (0, self.games):
            result, effect = ("won", "lower") if self.wins else ("lost", "higher")
            warnings.append(
                f"It {result} every reviewed game. If they were chosen for that, these losses are "
                f"{effect} than its usual ones."
            )
        if self.hands < MIN_HANDS:
            warnings.append(
                f"With only {pluralise(self.hands, 'hand')}, the order of the situations may be "
                "luck. Review more games to be sure."
            )
        return warnings


class DecisionTotals:
    """Keeps each bot's totals and its worst decisions, so the reviews need not stay in memory."""

    def __init__(self, worst_count: int) -> None:
        self.bots: dict[Bot, BotDecisions] = {}
        self._worst_count = worst_count

    def add(self, file: str, replay: Replay, review: Review) -> None:
        by_seat: defaultdict[int, list[PlacedDecision]] = defaultdict(list)
        for decision in place_decisions(file, replay, review):
            by_seat[decision.review.seat].append(decision)
        counted, ranks = set(), replay.result.ranks
        for player in review.players:
            if not (decisions := by_seat[player.seat]):
                continue
            totals = self.bots.setdefault(decisions[0].bot, BotDecisions())
            if (index := replay.seating[player.seat]) not in counted:
                counted.add(index)
                totals.games += 1
                totals.wins += ranks[replay.rules.side_of(player.seat)] == 1 == ranks.count(1)
            totals.hands += len({each.review.round for each in decisions})
            totals.luck += player.luck
            totals.bidding += player.bidding
            totals.play += player.play
            for decision in decisions:
                totals.overall.add(decision)
                totals.by_situation[decision.situation].add(decision)
            totals.worst = find_worst(totals.worst + decisions, self._worst_count)


def find_worst(decisions: list[PlacedDecision], count: int) -> list[PlacedDecision]:
    """Return the marked decisions that lost most, the worst first."""
    marked = (each for each in decisions if each.review.mark)
    return heapq.nlargest(count, marked, key=lambda each: each.review.loss)


def place_decisions(file: str, replay: Replay, review: Review) -> Iterator[PlacedDecision]:
    verdicts = {(each.round, each.index): each for each in review.decisions}
    actions, steps = Counter[int](), Counter[int]()
    playback = Playback(replay)
    for event in playback:
        if isinstance(event, Action):
            round, seat = playback.game.round, replay.seats[event.seat]
            if verdict := verdicts.get((round.number, actions[round.number])):
                bot, step = Bot(seat.name, seat.version, replay.rules), steps[round.number]
                request = round.request()
                yield PlacedDecision(file, replay.board, replay.table, step, bot, request, verdict)
            actions[round.number] += 1
            steps[round.number] += 1
        elif isinstance(event, Fault):
            # A fault has a step too. Those at `hello` are shown in round 1.
            steps[max(event.round, 1)] += 1


def build_decision_fragment(round: int, step: int, seat: int) -> str:
    """Return the viewer's URL fragment that shows a decision as its seat saw it."""
    return f"round={round}&step={step}&seat={seat}&review"
