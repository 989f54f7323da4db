"""Finds out whether a built bot starts on this machine, without playing a game."""

from collections.abc import Callable
from contextlib import closing

from matches import protocol
from matches.clock import Clock
from matches.connection import BotConnection
from matches.faults import BotFault
from matches.params import Params
from matches.replay import BotLimits
from matches.resource_limits import DEFAULT_LIMITS, ResourceLimits
from matches.settings import MatchSettings, RunnableBot
from matches.stopping import make_stop_check
from sandbox import Program, Sandbox
from spades import Rules


def find_start_problem(
    program: Program,
    rules: Rules,
    sandbox: Sandbox,
    should_stop: Callable[[], bool],
    limits: ResourceLimits = DEFAULT_LIMITS,
    params: Params | None = None,
) -> str:
    """Return why the bot does not answer `hello`, with its output, or "" if it does answer."""
    settings = MatchSettings.create(rules, Clock(), "", limits)
    check_stop = make_stop_check(should_stop)
    bot = BotConnection(RunnableBot("bot", program), settings, sandbox, lambda _: check_stop())
    with closing(bot):
        hello = protocol.hello(
            bot.begin_game(), 0, 0, rules, settings.clock, BotLimits(limits.memory_mb), params
        )
        try:
            bot.ask(hello, settings.clock.bank_ms)
        except BotFault as fault:
            return f"{bot.end_game(is_last=True)}\nThe bot did not start. {fault.problem}".lstrip()
    return ""
