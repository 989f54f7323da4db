"""A game as frames: the whole table after each deal, action, fault and reckoning."""

from dataclasses import dataclass, field
from typing import Any

from matches.faults import describe_fault
from matches.replay import Action, Fault, Playback, Replay, RoundRecord
from spades import Game, Round, sorted_cards
from spades.bidding import may_bid_blind
from spades.exchange import get_received_cards
from viewer import formatting

Frame = dict[str, Any]

_STAGES = {"draw": "the draw", "pass": "the exchange", "sure": "the talk", "maybe": "the talk"}


@dataclass
class RoundFrames:
    """One round's frames. A frame's index is its step.

    The first is whole, and each of the others holds only what differs from the table before it.
    """

    round: Round
    deck: list[str]
    frames: list[Frame] = field(default_factory=list)
    opening: int = 0  # The last step before the first lead.
    trick_steps: list[int] = field(default_factory=list)  # Where each trick is complete.
    faults: list[tuple[int, Fault]] = field(default_factory=list)  # With their steps.


def build_frames(replay: Replay) -> tuple[list[RoundFrames], Game]:
    """Each round's frames, and the finished game. A replay that does not hold raises."""
    playback = Playback(replay)
    camera = FrameBuilder(replay, playback.game)
    # Playback announces an action before it takes effect, so each is filmed one event later.
    announced: Action | None = None
    for event in playback:
        if announced:
            camera.action(announced)
        announced = event if isinstance(event, Action) else None
        if isinstance(event, RoundRecord):
            camera.reckoning()
            continue
        if not (isinstance(event, Fault) and event.round == 0):
            camera.deal_if_new()
        if isinstance(event, Fault):
            camera.fault(event)
    return camera.finish(), playback.game


class FrameBuilder:
    def __init__(self, replay: Replay, game: Game) -> None:
        self.replay = replay
        self.game = game
        self.places = formatting.get_seat_directions(replay.rules)
        self.reels: list[RoundFrames] = []
        self.shown: Frame = {}  # The whole table as the last frame left it.
        self.faulted: list[int] = []
        self.before_the_deal: list[Fault] = []

    def deal_if_new(self) -> None:
        round = self.game.round
        if not self.reels or self.reels[-1].round is not round:
            self._begin(round, self.replay.rounds[round.number - 1].deck)

    def action(self, action: Action) -> None:
        reel = self.reels[-1]
        round = reel.round
        deed, veiled = formatting.deeds(action, round, reel.deck)
        told = {"seat": action.seat, "type": action.type, "choice": action.action, "deed": deed}
        if veiled:
            told["veiled"] = veiled
        if action.seat in self.faulted:
            told["deed"] = f"{deed}, by the referee’s hand"
        else:
            told["ms"] = action.ms
            if action.note is not None:
                told["note"] = action.note

        if action.type == "play":
            self._play(reel, action, told)
        else:
            stage = _stage(action.type)
            ends_stage = stage != _stage(round.decision) and round.decision != "nil"
            self._add(action=told, stage=stage, pause=ends_stage)

    def fault(self, fault: Fault) -> None:
        if not self.reels:
            self.before_the_deal.append(fault)
            return
        reel = self.reels[-1]
        self.faulted = [*self.faulted, fault.seat]
        reel.faults.append((len(reel.frames), fault))
        remark = f"{self.places[fault.seat]} faults. {describe_fault(fault.kind, fault.decision)}"
        self._add(remark=remark, pause=True)

    def reckoning(self) -> None:
        sheet = zip(formatting.get_side_names(self.replay), self.game.sheet[-1], strict=True)
        self._add(
            stage="the score",
            scores=self.game.scores,
            bags=self.game.bags,
            remark=" ".join(f"{name} {formatting.use_minus_sign(line)}." for name, line in sheet),
            summary=True,
            pause=True,
        )

    def finish(self) -> list[RoundFrames]:
        if not self.reels:
            self._show_empty_table()
        self.reels[-1].frames[-1] |= {"due": None, "legal": []}
        return self.reels

    def _begin(self, round: Round, deck: list[str]) -> None:
        self.reels.append(RoundFrames(round, deck))
        verb = "shuffles" if round.rules.has_draw else "deals"
        self._add(stage="the deal", remark=f"{self.places[round.dealer]} {verb}.", pause=True)
        while self.before_the_deal:
            self.fault(self.before_the_deal.pop(0))

    def _show_empty_table(self) -> None:
        """Faults ended the game before any card was dealt."""
        rules = self.replay.rules
        self._begin(Round(rules, rules.deck), list(rules.deck))
        frames = self.reels[0].frames
        for frame in frames:
            frame |= {
                "hands": [""] * rules.seats,
                "stock": "",
                "due": None,
                "stage": "the greeting",
            }
        frames[0]["remark"] = "The bots are greeted."

    def _add(self, **changes: object) -> None:
        reel = self.reels[-1]
        round = reel.round
        if round.trick or round.history:
            frame = _in_play(len(round.history))
        else:
            reel.opening = len(reel.frames)
            frame = _before_play(round)
        frame |= _table(round)
        frame |= changes
        frame["faulted"] = self.faulted
        if reel.frames:
            frame = {name: value for name, value in frame.items() if value != self.shown[name]}
        self._record(frame)

    def _play(self, reel: RoundFrames, action: Action, told: Frame) -> None:
        """Nine frames in ten are a card's, so these name what changes and compare nothing."""
        round, shown = reel.round, self.shown
        hands = shown["hands"].copy()
        hands[action.seat] = " ".join(round.hands[action.seat])
        before = shown["trick"] if shown["winner"] is None else []
        frame = {
            "hands": hands,
            "trick": [*before, (action.seat, action.action)],
            "due": round.due,
            "legal": round.legal_actions(),
            "action": told,
        }
        if round.spades_broken != shown["broken"]:
            frame["broken"] = True
        if shown["pause"]:
            gathered = len(round.history) - (not round.trick)
            frame |= _in_play(gathered)
            frame |= {"gathered": gathered, "winner": None, "remark": None, "pause": False}
        if not round.trick:
            winner = round.history[-1].winner
            remark = f"{self.places[winner]} takes the trick."
            frame |= {
                "tricks": round.tricks.copy(),
                "winner": winner,
                "remark": remark,
                "pause": True,
            }
            reel.trick_steps.append(len(reel.frames))
        self._record(frame)

    def _record(self, frame: Frame) -> None:
        self.reels[-1].frames.append(frame)
        self.shown |= frame


def _stage(decision: str | None) -> str:
    return "trick 1" if decision == "play" else _STAGES.get(decision or "", "the bidding")


def _before_play(round: Round) -> Frame:
    seats = range(round.rules.seats)
    return {
        "stage": _stage(round.decision),
        "calls": [formatting.call_label(round, seat) for seat in seats],
        "received": [get_received_cards(round, seat) for seat in seats],
        "unseen": [seat for seat in seats if may_bid_blind(round, seat)],
        "stock": " ".join(round.stock),
        "discards": [" ".join(sorted_cards(cards)) for cards in round.discards],
        "bids": [formatting.bid_label(round, seat) for seat in seats],
        "nils": round.nils,
        "contracts": round.contracts,
        "scores": round.scores,
        "bags": round.bags,
    }


def _in_play(gathered: int) -> Frame:
    return {"stage": f"trick {gathered + 1}", "calls": (), "received": ()}


def _table(round: Round) -> Frame:
    return {
        "hands": [" ".join(hand) for hand in round.hands],
        "tricks": round.tricks.copy(),
        "trick": [*zip(round.rules.seats_from(round.leader), round.trick, strict=False)],
        "gathered": len(round.history),  # The tricks that have left the table.
        "winner": None,
        "broken": round.spades_broken,
        "due": round.due,
        "legal": round.legal_actions() if round.decision in ("play", "pass") else [],
        "action": None,
        "remark": None,
        "pause": False,  # Stepping by trick stops here.
        "summary": False,
    }
