"""`spar ask`: puts one decision of a replay to a bot."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from spar import options
from spar.errors import CommandError
from spar.output import escape, print_json

if TYPE_CHECKING:
    from spar.questions import Question

Debug = Annotated[
    bool,
    typer.Option(
        "--debug",
        help="Stop a Python bot in pdb when it gets the request. It then runs with no sandbox "
        "and no clock.",
    ),
]


def _refuse_replay(bot: str) -> str:
    if bot.lower().endswith((".json", ".json.gz")):
        raise typer.BadParameter(f"{escape(bot)} looks like a replay. Give the bot first.")
    return bot


def run(
    bot: Annotated[
        str, typer.Argument(metavar="BOT", help=options.BOT_HELP, callback=_refuse_replay)
    ],
    file: Annotated[
        Path, typer.Argument(metavar="REPLAY", exists=True, dir_okay=False, help="A replay file.")
    ],
    round: Annotated[int, typer.Option(min=1, metavar="R", help="The round in the viewer's URL.")],
    step: Annotated[int, typer.Option(min=0, metavar="S", help="The step in the viewer's URL.")],
    alone: Annotated[
        bool,
        typer.Option(
            "--alone", help="Send only hello and this request, not the seat's earlier requests."
        ),
    ] = False,
    debug: Debug = False,
    entries: options.Entries = None,
    upload_mb: options.UploadMb = None,
    sandbox: options.SandboxName = options.DEFAULT_SANDBOX,
    as_json: options.Json = False,
) -> None:
    """Ask a bot what it would do at one point of a game.

    The bot takes the seat whose turn it is at that step of the viewer. It is first sent all that
    the seat was sent before. The exit status is 1 if the bot makes a fault.
    """
    from dataclasses import replace

    from matches.replay import ReplayError, read
    from matches.resource_limits import ResourceLimits
    from spar.answers import ask_all, format_details
    from spar.debugger import ask_in_debugger
    from spar.local_bots import prepare_bots
    from spar.questions import find_question
    from viewer.formatting import get_seat_names

    try:
        replay = read(file)
    except ReplayError as error:
        raise CommandError(f"{file}: {error}") from None
    question = find_question(replay, round, step)
    if alone:
        question = replace(question, earlier=[])
    limits = question.settings.resource_limits
    if upload_mb is not None:
        limits = ResourceLimits(limits.memory_mb, limits.start_seconds, upload_mb)
    [runnable] = prepare_bots([bot], "none" if debug else sandbox, entries, limits)
    if not as_json:
        print(f"Round {round}, step {step}: {describe_question(question)}", flush=True)
    if debug:
        answer = ask_in_debugger(runnable, question)
    else:
        [answer] = ask_all(runnable, [question], sandbox)

    if as_json:
        print_json({"request": question.request, **answer._asdict(), "played": question.played})
    else:
        result = "gives no action" if answer.fault else f"chooses {answer.action}"
        print(f"\n{escape(runnable.name)} {result}.\n{format_details(answer)}", end="")
        player = escape(get_seat_names(replay)[question.request["seat"]])
        played = "made a fault" if question.played is None else f"chose {question.played}"
        print(f"In the game, {player} {played}.")
    if answer.fault:
        raise typer.Exit(1)


def describe_question(question: "Question") -> str:
    from viewer.formatting import get_seat_directions
    from viewer.report.situations import describe_position

    request, rules = question.request, question.settings.rules
    directions = get_seat_directions(rules)
    rows = describe_position(rules, request) | {"Legal": " ".join(map(str, request["legal"]))}
    title = (
        f"{directions[request['seat']]} (seat {request['seat']}) gets a {request['type']} request."
    )
    return "\n".join([title, *(f"  {name:<7}{text}" for name, text in rows.items())])
