"""A game as frames: the whole table after each deal, action, fault and reckoning."""

from dataclasses import dataclass, field
from typing import Any

from matches.faults import headline
from matches.replay import Action, Fault, Playback, Replay, RoundRecord
from spades import Game, Round, sorted_cards
from spades.bidding import may_bid_blind
from spades.exchange import received
from viewer import words

Frame = dict[str, Any]

_STAGES = {"draw": "the draw", "pass": "the exchange", "sure": "the talk", "maybe": "the talk"}


@dataclass
class Reel:
    """One round's frames. A frame's index is its step."""

    round: Round
    deck: list[str]
    frames: list[Frame] = field(default_factory=list)
    opening: int = 0  # The last step before the first lead.
    trick_steps: list[int] = field(default_factory=list)  # Where each trick is complete.
    faults: list[tuple[int, Fault]] = field(default_factory=list)  # With their steps.


def film(replay: Replay) -> tuple[list[Reel], Game]:
    """Each round's frames, and the finished game. A replay that does not hold raises."""
    playback = Playback(replay)
    camera = _Camera(replay, playback.game)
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


class _Camera:
    def __init__(self, replay: Replay, game: Game) -> None:
        self.replay = replay
        self.game = game
        self.places = words.places(replay.rules)
        self.reels: list[Reel] = []
        self.faulted: list[int] = []
        self.before_the_deal: list[Fault] = []

    def deal_if_new(self) -> None:
        round = self.game.round
        if not self.reels or self.reels[-1].round is not round:
            self._begin(round, self.replay.rounds[round.number - 1].deck)

    def action(self, action: Action) -> None:
        reel = self.reels[-1]
        round = reel.round
        deed, veiled = words.deeds(action, round, reel.deck)
        told = {"seat": action.seat, "type": action.type, "choice": action.action, "deed": deed}
        if action.seat in self.faulted:
            extras: Frame = {"deed": f"{deed}, by the referee’s hand", "veiled": veiled}
        else:
            extras = {"veiled": veiled, "ms": action.ms, "note": action.note}
        told |= {name: value for name, value in extras.items() if value is not None}

        if action.type != "play":
            stage = _stage(action.type)
            ends_stage = stage != _stage(round.decision) and round.decision != "nil"
            self._add(action=told, stage=stage, pause=ends_stage)
        elif round.trick:
            self._add(action=told)
        else:
            leader, cards, winner = round.history[-1]
            reel.trick_steps.append(len(reel.frames))
            self._add(
                action=told,
                stage=f"trick {len(round.history)}",
                trick=[*zip(round.rules.seats_from(leader), cards, strict=True)],
                gathered=len(round.history) - 1,
                winner=winner,
                remark=f"{self.places[winner]} takes the trick.",
                pause=True,
            )

    def fault(self, fault: Fault) -> None:
        if not self.reels:
            self.before_the_deal.append(fault)
            return
        reel = self.reels[-1]
        self.faulted = [*self.faulted, fault.seat]
        reel.faults.append((len(reel.frames), fault))
        remark = f"{self.places[fault.seat]} faults. {headline(fault.kind, fault.decision)}"
        self._add(remark=remark, pause=True)

    def reckoning(self) -> None:
        sheet = zip(words.side_names(self.replay), self.game.sheet[-1], strict=True)
        self._add(
            stage="the score",
            scores=self.game.scores,
            bags=self.game.bags,
            remark=" ".join(f"{name} {words.with_minus(line)}." for name, line in sheet),
            summary=True,
            pause=True,
        )

    def finish(self) -> list[Reel]:
        if not self.reels:
            self._show_empty_table()
        self.reels[-1].frames[-1] |= {"due": None, "legal": []}
        return self.reels

    def _begin(self, round: Round, deck: list[str]) -> None:
        self.reels.append(Reel(round, deck))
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
            frame = reel.frames[-1] | _in_play(round)
        else:
            reel.opening = len(reel.frames)
            frame = _before_play(round)
        reel.frames.append(frame | _table(round) | {"faulted": self.faulted} | changes)


def _stage(decision: str | None) -> str:
    return "trick 1" if decision == "play" else _STAGES.get(decision or "", "the bidding")


def _before_play(round: Round) -> Frame:
    seats = range(round.rules.seats)
    return {
        "stage": _stage(round.decision),
        "calls": [words.call_label(round, seat) for seat in seats],
        "received": [received(round, seat) for seat in seats],
        "unseen": [seat for seat in seats if may_bid_blind(round, seat)],
        "stock": " ".join(round.stock),
        "discards": [" ".join(sorted_cards(cards)) for cards in round.discards],
        "bids": [words.bid_label(round, seat) for seat in seats],
        "nils": round.nils,
        "contracts": round.contracts,
        "scores": round.scores,
        "bags": round.bags,
    }


def _in_play(round: Round) -> Frame:
    return {"stage": f"trick {len(round.history) + 1}", "calls": (), "received": ()}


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
