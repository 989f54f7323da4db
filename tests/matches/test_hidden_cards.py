"""The referee sends a seat the same bytes when the cards that it may not see are changed.

What a seat may know is worked out here from the rules alone, never from the engine's views.
"""

from contextlib import suppress
from random import Random
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from matches import deals, protocol
from matches.clock import Clock
from matches.referee import Referee
from matches.settings import MatchSettings
from spades import RULE_SETS, Round, Rules
from tests.matches.games import any_rules

SEED = "a secret seed"


class ScriptEnded(Exception):
    """The script is over, or cannot be followed with these cards."""


class RecordedRound:
    """Plays one round with a `RecordingOccupant` at every seat, and keeps what each is sent."""

    def __init__(self, rules, deck, choose):
        self.sent = [b""] * rules.seats
        self.done = []
        self._choose = choose
        match_settings = MatchSettings(rules.with_options(["max_rounds=1"]), Clock(), SEED)
        seats = [RecordingOccupant(self, seat) for seat in range(rules.seats)]
        with patch.object(deals, "deck", return_value=deck), suppress(ScriptEnded):
            Referee(match_settings, seats, range(rules.seats), 1, 0).play(lambda: None, False)

    def answer(self, seat, request):
        action = self._choose(len(self.done), request)
        if action not in request["legal"]:
            raise ScriptEnded
        self.done.append((seat, request["type"], action, self.sent[seat]))
        return action


class RecordingOccupant:
    version = None

    def __init__(self, recorded, seat):
        self.name, self._round, self._seat = f"name of {seat}", recorded, seat

    def begin_game(self):
        return 1

    def ask(self, request, bank_ms):
        self.tell(request)
        if request["type"] == "hello":
            return "ready", 0, None
        return self._round.answer(self._seat, request), 0, "a private note"

    def tell(self, message):
        self._round.sent[self._seat] += protocol.encode_line(message)

    def end_game(self, is_last):
        return ""


def known_cards(rules, deck, seat, before, asked):
    """Return the cards that the seat may know after the actions `before`, at a request `asked`."""
    dealer = deals.first_dealer(SEED, 1, rules)
    if asked == "blind":
        return set()
    if rules.table == "two":
        draws = [who for who, kind, *_ in before if kind == "draw"]
        known = {card for n, who in enumerate(draws) if who == seat for card in deck[2 * n :][:2]}
        known |= {deck[2 * len(draws)]} if asked == "draw" else set()
    else:
        dealt = enumerate(deck[: rules.seats * rules.tricks])
        known = {card for n, card in dealt if (dealer + 1 + n) % rules.seats == seat}
    for who, kind, action, _ in before:
        if kind == "play" or (kind == "pass" and who % 2 == seat % 2):
            known.add(action)
    return known


def detect_leaks(rules, random, samples):
    """For some decisions of a random round, yield whether the hidden cards affected the bytes."""
    deck = rules.shuffled_deck(random)
    first = RecordedRound(rules, deck, lambda _, request: random.choice(request["legal"]))
    early = sum(kind != "play" for _, kind, *_ in first.done)
    for _ in range(samples):
        index = random.randrange(random.choice([early + 1, len(first.done)]))
        seat, asked, _, sent = first.done[index]
        before = first.done[:index]
        known = known_cards(rules, deck, seat, before, asked)
        # Once cards are played, only those of one suit can change places and keep all plays legal.
        suit = (lambda card: card[1]) if index > early else (lambda card: "")
        moved = {}
        for group in sorted({suit(card) for card in deck}):
            hidden = [card for card in deck if card not in known and suit(card) == group]
            moved |= zip(hidden, random.sample(hidden, len(hidden)), strict=True)

        def follow(step, request, before=before, moved=moved, seat=seat):
            if step >= len(before):
                return request["legal"][0] if step == len(before) else None
            who, kind, action, _ = before[step]
            if kind == "draw" and who != seat:
                # What the opponent keeps is hidden too, but the plays to come depend on it.
                return action if len(before) > early else random.choice(request["legal"])
            return moved.get(action, action)

        second = RecordedRound(rules, [moved.get(card, card) for card in deck], follow)
        yield second.done[index][3] != sent


@settings(max_examples=120)
@given(any_rules(), st.integers(0, 2**32))
def test_what_a_seat_is_sent_does_not_depend_on_cards_that_it_may_not_know(rules, seed):
    assert not any(detect_leaks(rules, Random(seed), samples=6))


@pytest.mark.parametrize(
    ("rules", "leak"),
    [
        (Rules(), lambda round, seat: round.hands[(seat + 2) % 4][-1:]),
        (Rules(table="three"), lambda round, seat: round.stock),
        (Rules(table="two"), lambda round, seat: round.discards[1 - seat][-1:]),
        (Rules(blind_nil="always"), lambda round, seat: round.hands[seat]),
    ],
    ids=["a partner's card", "the card set aside", "a discard", "the hand before blind nil"],
)
def test_a_leak_would_be_noticed(monkeypatch, rules, leak):
    view = Round.view
    monkeypatch.setattr(Round, "view", lambda *args: view(*args) | {"leak": leak(*args)})
    assert any(detect_leaks(rules, Random(1), samples=30))


@pytest.mark.parametrize("rules", [*RULE_SETS.values(), Rules(blind_nil="always")])
def test_no_seed_name_or_note_is_ever_sent(rules):
    recorded = RecordedRound(rules, list(rules.deck), lambda _, request: request["legal"][-1])
    for sent in recorded.sent:
        assert b"game_end" in sent
        for secret in (SEED, deals.seed_hash(SEED), "name of", "private note"):
            assert secret.encode() not in sent
