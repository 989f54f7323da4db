"""Turns a replay into frames: the state of the table after each deal, action, fault and score.

Frames are served as JSON, so their keys cannot be renamed. Those that need explaining are:

    action    The action that led to this frame. Its `deed` describes it in words. If the other
              seats do not see all of it, `veiled` describes what they do see. A passed card is
              also seen by its `receiver`. It has `stand_in` if a house bot made it for the seat.
    fault     The fault that led to this frame, in the form of an action.
    remark    A sentence about anything else that happened, such as who took the trick.
    calls     The text of each seat's speech bubble.
    unseen    The seats that have not yet seen their own hands.
    due       The seat that acts next.
    broken    Whether spades are broken.
    gathered  How many tricks have been collected from the middle of the table.
    pause     Whether stepping by trick stops at this frame.
    summary   Whether this frame shows the round's score.
"""

from dataclasses import dataclass, field
from typing import Any

from matches.faults import FAULT_PHRASES, describe_fault
from matches.replay import Action, Fault, Playback, Replay, RoundRecord
from spades import Game, Round, sorted_cards
from viewer import formatting, narration

Frame = dict[str, Any]

# A live table's replay has only this note to tell a stand-in's move from the seat's own.
STAND_IN_NOTE = "A house bot made this move, as a stand-in."


@dataclass
class RoundFrames:
    """One round's frames. A frame's index is called its step.

    The first frame is complete, and each later frame has only the keys whose values changed.
    """

    round: Round
    deck: list[str]
    frames: list[Frame] = field(default_factory=list)
    last_step_before_play: int = 0
    # The step at which each trick is complete.
    trick_steps: list[int] = field(default_factory=list)
    # Each fault, with its step.
    faults: list[tuple[int, Fault]] = field(default_factory=list)
    # Each card that was offered in the draw and discarded, with the card that was taken instead.
    declined_cards: list[tuple[str, str]] = field(default_factory=list)


def build_frames(replay: Replay) -> tuple[list[RoundFrames], Game]:
    """Return each round's frames and the finished game. An invalid replay raises ReplayError."""
    playback = Playback(replay)
    builder = FrameBuilder(replay, playback.game)
    # Playback yields an action before applying it, so its frame is added at the next event.
    pending_action: Action | None = None
    for event in playback:
        if pending_action:
            builder.add_action(pending_action)
        pending_action = event if isinstance(event, Action) else None
        if isinstance(event, RoundRecord):
            builder.add_score()
            continue
        if not (isinstance(event, Fault) and event.round == 0):
            builder.add_deal_if_new()
        if isinstance(event, Fault):
            builder.add_fault(event)
    return builder.finish(), playback.game


class FrameBuilder:
    """Records a game's state while `Playback` moves it forward."""

    def __init__(self, replay: Replay, game: Game) -> None:
        self.replay = replay
        self.game = game
        self.directions = formatting.get_seat_directions(replay.rules)
        self.rounds: list[RoundFrames] = []
        self.state: Frame = {}  # The latest value of every key.
        self.faulted_seats: list[int] = []
        self.faults_before_deal: list[Fault] = []

    @property
    def current(self) -> RoundFrames:
        return self.rounds[-1]

    def add_deal_if_new(self) -> None:
        round = self.game.round
        if not self.rounds or self.current.round is not round:
            self._start_round(round, self.replay.rounds[round.number - 1].deck)

    def add_action(self, action: Action) -> None:
        round, deck = self.current.round, self.current.deck
        fields = self._build_action_fields(action)
        if action.type == "play":
            self._add_play(action, fields)
            return
        if action.type == "draw" and action.action == "discard":
            taken, discarded = narration.get_last_draw(round, action.seat, deck)
            self.current.declined_cards.append((discarded, taken))
        stage = narration.describe_stage(action.type)
        # A side's talk runs straight on into its nil declarations, with no pause between them.
        ends_stage = stage != narration.describe_stage(round.decision) and round.decision != "nil"
        self._add_frame(action=fields, stage=stage, pause=ends_stage)

    def add_fault(self, fault: Fault) -> None:
        if not self.rounds:
            self.faults_before_deal.append(fault)
            return
        # Earlier frames refer to the old list, so it must not change.
        self.faulted_seats = [*self.faulted_seats, fault.seat]
        self.current.faults.append((len(self.current.frames), fault))
        cause = describe_fault(fault.kind, fault.decision)
        remark = f"{self.directions[fault.seat]} makes a fault. {cause}"
        deed = FAULT_PHRASES[fault.kind]
        fields = {"seat": fault.seat, "type": "fault", "choice": fault.kind, "deed": deed}
        last_step_before_play = self.current.last_step_before_play
        self._add_frame(fault=fields, remark=remark, pause=True)
        if fault.decision == "play":
            # A fault at the first lead lines up with the other table's first card.
            self.current.last_step_before_play = last_step_before_play

    def add_score(self) -> None:
        lines = zip(formatting.get_side_names(self.replay), self.game.sheet[-1], strict=True)
        self._add_frame(
            stage="the score",
            scores=self.game.scores,
            bags=self.game.bags,
            remark=" ".join(f"{name} {formatting.use_minus_sign(line)}." for name, line in lines),
            summary=True,
            pause=True,
        )

    def finish(self) -> list[RoundFrames]:
        if not self.rounds:
            self._add_empty_table()
        self.current.frames[-1] |= {"due": None, "legal": []}
        return self.rounds

    def _start_round(self, round: Round, deck: list[str]) -> None:
        self.rounds.append(RoundFrames(round, deck))
        verb = "shuffles" if round.rules.has_draw else "deals"
        remark = f"{self.directions[round.dealer]} {verb}."
        self._add_frame(stage="the deal", remark=remark, pause=True)
        while self.faults_before_deal:
            self.add_fault(self.faults_before_deal.pop(0))

    def _add_empty_table(self) -> None:
        """Add the frames of a game that faults ended before any card was dealt."""
        rules = self.replay.rules
        self._start_round(Round(rules, rules.deck), list(rules.deck))
        empty = {"hands": [""] * rules.seats, "stock": "", "due": None, "stage": "before the deal"}
        for frame in self.current.frames:
            frame |= empty
        self.current.frames[0]["remark"] = "The referee starts the bots."

    def _build_action_fields(self, action: Action) -> Frame:
        phrase = narration.describe_action(action, self.current.round, self.current.deck)
        fields = {"seat": action.seat, "type": action.type, "choice": action.action, "deed": phrase}
        if action.type in narration.PUBLIC_PHRASES:
            fields["veiled"] = narration.PUBLIC_PHRASES[action.type]
        if action.type == "pass":
            fields["receiver"] = self.replay.rules.partner_of(action.seat)
        if action.seat in self.faulted_seats:
            fields["deed"] = f"{phrase} (chosen by the referee)"
        else:
            fields["ms"] = action.ms
            if action.note is not None:
                fields["note"] = action.note
            if action.note == STAND_IN_NOTE:
                fields["stand_in"] = True
        return fields

    def _add_frame(self, **overrides: object) -> None:
        """Read the whole state from the engine, and add a frame with what has changed."""
        round = self.current.round
        if round.trick or round.history:
            frame = _build_play_fields(len(round.history))
        else:
            self.current.last_step_before_play = len(self.current.frames)
            frame = _build_bidding_fields(round)
        frame |= _build_common_fields(round)
        frame |= overrides
        frame["faulted"] = self.faulted_seats
        if self.current.frames:
            frame = {key: value for key, value in frame.items() if value != self.state[key]}
        self._append(frame)

    def _add_play(self, action: Action, action_fields: Frame) -> None:
        """Add a played card's frame. Nine frames in ten are these, so it avoids the comparison."""
        round, state = self.current.round, self.state
        hands = state["hands"].copy()
        hands[action.seat] = " ".join(round.hands[action.seat])
        earlier_cards = state["trick"] if state["winner"] is None else []
        frame = {
            "hands": hands,
            "trick": [*earlier_cards, (action.seat, action.action)],
            "due": round.due,
            "legal": round.legal_actions(),
            "action": action_fields,
        }
        if round.spades_broken != state["broken"]:
            frame["broken"] = round.spades_broken
        if state["fault"]:
            frame["fault"] = None
        completes_trick = not round.trick
        if state["pause"]:
            gathered = len(round.history) - completes_trick
            frame |= _build_play_fields(gathered)
            frame |= {"gathered": gathered, "winner": None, "remark": None, "pause": False}
        if completes_trick:
            winner = round.history[-1].winner
            frame |= {
                "tricks": round.tricks.copy(),
                "winner": winner,
                "remark": f"{self.directions[winner]} takes the trick.",
                "pause": True,
            }
            self.current.trick_steps.append(len(self.current.frames))
        self._append(frame)

    def _append(self, frame: Frame) -> None:
        self.current.frames.append(frame)
        self.state |= frame


def _build_bidding_fields(round: Round) -> Frame:
    """Return the fields that can change before the first lead."""
    seats = range(round.rules.seats)
    views = [round.view(seat) for seat in seats]
    return {
        "stage": narration.describe_stage(round.decision),
        "calls": [narration.format_speech_bubble(round, seat) for seat in seats],
        "received": [view.get("received", []) for view in views],
        "unseen": [seat for seat in seats if round.hands[seat] and not views[seat]["hand"]],
        "stock": " ".join(round.stock),
        "discards": [" ".join(sorted_cards(cards)) for cards in round.discards],
        "bids": [narration.format_bid(round, seat) for seat in seats],
        "nils": round.nils,
        "contracts": round.contracts,
        "scores": round.scores,
        "bags": round.bags,
    }


def _build_play_fields(finished_tricks: int) -> Frame:
    return {"stage": f"trick {finished_tricks + 1}", "calls": (), "received": ()}


def _build_common_fields(round: Round) -> Frame:
    return {
        "hands": [" ".join(hand) for hand in round.hands],
        "tricks": round.tricks.copy(),
        "trick": [*zip(round.rules.seats_from(round.leader), round.trick, strict=False)],
        "gathered": len(round.history),
        "winner": None,
        "broken": round.spades_broken,
        "due": round.due,
        "legal": round.legal_actions() if round.decision in ("play", "pass") else [],
        "action": None,
        "fault": None,
        "remark": None,
        "pause": False,
        "summary": False,
    }
