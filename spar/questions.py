"""A question for a bot: one request, with the messages that it is sent first."""

from dataclasses import dataclass, replace

import msgspec

from matches import protocol
from matches.deals import bot_seed
from matches.protocol import Message
from matches.replay import Action, BotLimits, Fault, Playback, Replay, RoundRecord
from matches.settings import MatchSettings, RunnableBot
from sandbox import Limits
from spades import Round
from spar.errors import UsageError


@dataclass(frozen=True)
class Question:
    settings: MatchSettings
    seed: int  # The seed in `hello`.
    earlier: list[Message]  # What the seat is sent between `hello` and the request.
    request: Message
    played: int | str | None = None  # The action in the replay, if there is one.

    def list_messages(self, bot: RunnableBot) -> list[Message]:
        """Return all that the bot is sent. `hello` has its own parameters, not the replay's."""
        settings, seat = self.settings, self.request["seat"]
        limits = BotLimits(settings.limits.memory_mb, settings.limits.cores)
        hello = protocol.hello(
            1, seat, self.seed, settings.rules, settings.clock, limits, bot.params
        )
        return [hello, *self.earlier, self.request]


def make_question(round: Round, settings: MatchSettings) -> Question:
    """Return the decision that is due in a round, as the first request of a game."""
    assert round.due is not None
    request = protocol.request(2, round.due, round, settings.clock.bank_ms)
    seed = bot_seed(settings.seed, 1, round.due)
    return Question(replace(settings, rules=round.rules), seed, [], request)


def check_round(replay: Replay, round_number: int) -> None:
    if round_number > len(replay.rounds):
        rounds = f"rounds 1 to {len(replay.rounds)}" if replay.rounds else "no rounds"
        raise UsageError(f"This game has {rounds}, so there is no round {round_number}.")


def find_question(replay: Replay, round_number: int, step: int) -> Question:
    """Return the decision that is due at this round and step of the viewer."""
    check_round(replay, round_number)
    playback = Playback(replay)
    ids = [seat.first_id for seat in replay.seats]
    event_step = last_step = 0  # Each action and each fault takes one step.
    for event in playback:
        if isinstance(event, RoundRecord):
            event_step = 0
            continue
        if isinstance(event, Action) or event.round > 0:
            round, seat = playback.game.round, event.seat
            ids[seat] += seat not in playback.game.forfeited
            if round.number == round_number:
                last_step = event_step
                if step == event_step or (step == event_step + 1 and _ends_game(event, replay)):
                    request = protocol.request(ids[seat], seat, round, playback.banks[seat])
                    return _build_question(replay, request, event)
                if step < event_step:
                    break
        event_step += 1
    raise UsageError(
        f"No seat has a decision at step {step} of round {round_number}. "
        f"The {'last' if step > last_step else 'first'} one is at step {last_step}."
    )


def _ends_game(event: Action | Fault, replay: Replay) -> bool:
    return replay.result.reason == "fault" and event is replay.result.faults[-1]


def _build_question(replay: Replay, request: Message, event: Action | Fault) -> Question:
    record = replay.seats[event.seat]
    request["id"] = max(request["id"], 2)  # A seat that failed at `hello` was sent no request.
    earlier = []
    for line in protocol.rebuild_requests(replay, event.seat)[1:]:
        message = msgspec.json.decode(line)
        if message.get("id") == request["id"]:
            break
        earlier.append(message)
    limits = Limits(memory_mb=replay.limits.memory_mb, cores=replay.limits.cores)
    settings = MatchSettings(
        replay.rules, replay.clock, replay.match.seed, limits, replay.start_seconds
    )
    played = event.action if isinstance(event, Action) else None
    return Question(settings, record.seed, earlier, request, played)
