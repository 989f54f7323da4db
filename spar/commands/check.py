"""`spar check`: builds and tests a bot on this machine."""

import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from matches.house_bots import SUGGESTED_OPPONENT
from spar import options
from spar.checklist_output import print_failure, print_steps
from spar.output import escape, join_command, make_console, print_json

if TYPE_CHECKING:
    from matches.packages import BotSource, Checklist, CheckStep
    from matches.settings import MatchSettings
    from spar.bot_argument import BotArgument


def run(
    bot: Annotated[str, typer.Argument(metavar="BOT", help=options.BOT_HELP)],
    entry: Annotated[
        str,
        typer.Option(
            "--entry",
            metavar="FILE",
            show_default=False,
            help="The file that starts the bot, if it has several programs.",
        ),
    ] = "",
    rules: options.RuleSet = None,
    rule_options: options.RuleOptions = None,
    seed: options.Seed = None,
    move_ms: options.MoveMs = None,
    bank_ms: options.BankMs = None,
    memory_mb: options.MemoryMb = None,
    start_seconds: options.StartSeconds = None,
    upload_mb: options.UploadMb = None,
    sandbox: options.SandboxName = options.DEFAULT_SANDBOX,
    as_json: options.Json = False,
) -> None:
    """Build and test a bot, as an arena does with an upload.

    The bot plays a game against itself, and must answer every type of request in time. The exit
    status is 1 if it fails.
    """
    from matches.packages import bot_name
    from matches.packages.checks.runner import CHECK_SEED
    from spar.bot_argument import BotArgument

    seed = CHECK_SEED if seed is None else seed
    settings = options.make_match_settings(
        rules, rule_options, seed, move_ms, bank_ms, memory_mb, start_seconds, upload_mb
    )
    argument = BotArgument.parse(bot)
    checklist = _run_check(
        argument, entry, settings, sandbox, show=(lambda _: None) if as_json else print_steps
    )
    if as_json:
        print_json(checklist)
    elif checklist.failure:
        print_failure(checklist.failure)
    else:
        words = [bot, *[SUGGESTED_OPPONENT] * (len(settings.rules.sides) - 1)]
        words += ["--entry", entry] if entry else []
        words += ["--rules", rules] if rules else []
        words += [word for option in rule_options or [] for word in ("--set", option)]
        words += [] if sandbox == options.DEFAULT_SANDBOX else ["--sandbox", sandbox]
        out = make_console()
        name = bot_name(argument.location) + argument.name_suffix
        out.print(f"\n{escape(name)} passed the check.", style="bold green")
        out.print(escape(f"To play a match, run: spar match {join_command(words)}"), soft_wrap=True)
    if not checklist.ok:
        raise typer.Exit(1)


def _run_check(
    bot: "BotArgument",
    entry: str,
    settings: "MatchSettings",
    sandbox_name: str,
    show: Callable[[list["CheckStep"]], None],
) -> "Checklist":
    from msgspec.structs import replace

    from matches.packages import CheckFailure, Checklist, CheckStep, PackageError, check, load
    from matches.packages.builds.build_cache import build_cached, get_user_cache_dir
    from matches.packages.builds.builder import read_launch
    from matches.packages.errors import BotNotFoundError, BuildError
    from sandbox import open_sandbox

    steps: list[CheckStep] = []

    def add(*new_steps: CheckStep) -> None:
        steps.extend(new_steps)
        show(list(new_steps))

    with tempfile.TemporaryDirectory(prefix="spar-source-") as scratch:
        try:
            source = load(
                bot.location, Path(scratch) / "source", entry, settings.resource_limits.upload_bytes
            )
        except BotNotFoundError:
            raise
        except PackageError as error:
            add(CheckStep("unpack", False))
            return Checklist(False, steps, CheckFailure("unpack", str(error)))
        params = bot.resolve_params(source.params or ())
        add(CheckStep("unpack", True, _describe_source(source)))
        cache = get_user_cache_dir()
        with open_sandbox(sandbox_name) as sandbox:
            try:
                built = build_cached(source, sandbox, cache)
            except BuildError as error:
                add(CheckStep("build", False))
                return Checklist(False, steps, CheckFailure.from_build_log(error.log))
            detail = "The bot was built." if source.compiled else "There is nothing to compile."
            add(CheckStep("build", True, " ".join([detail, *read_launch(built).notes])))
            checklist = check(
                built,
                settings.rules,
                settings.clock,
                sandbox,
                cache,
                settings.seed,
                limits=settings.resource_limits,
                params=params,
            )
    add(*checklist.steps)
    return replace(checklist, steps=steps)


def _describe_source(source: "BotSource") -> str:
    from rich.filesize import decimal

    from matches.packages import LANGUAGES
    from matches.wording import pluralise

    contents = f"{pluralise(source.files, 'file')}, {decimal(source.size)}"
    kind = "a" if source.language == "binary" else "written in"
    sentences = [f"The bot is {kind} {LANGUAGES[source.language].name} ({contents})."]
    if source.found_entry:
        sentences.append(f"Its entry file is {source.found_entry}.")
    else:
        sentences.append("It is started by the command in bot.toml.")
    if source.params:
        sentences.append(f"It declares {pluralise(len(source.params), 'parameter')}.")
    return " ".join([*sentences, *source.notes])
