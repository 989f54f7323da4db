import shlex
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from matches.house_bots import SUGGESTED_OPPONENT
from matches.wording import pluralise
from spar import options
from spar.checklist_output import print_failure, print_steps
from spar.output import console, plain, print_json

if TYPE_CHECKING:
    from matches.packages import BotSource, Checklist, CheckStep
    from matches.settings import MatchSettings


def run(
    bot: Annotated[str, typer.Argument(help="A source file, a folder, an archive or house:NAME.")],
    rules: options.RuleSet = None,
    rule_options: options.RuleOptions = None,
    seed: options.Seed = None,
    move_ms: options.MoveMs = None,
    bank_ms: options.BankMs = None,
    sandbox: options.SandboxName = "bubblewrap",
    json: options.Json = False,
) -> None:
    """Build and try a bot exactly as an upload would be. The status is 1 if it fails."""
    from matches.packages import bot_name
    from matches.packages.checks.runner import CHECK_SEED

    seed = CHECK_SEED if seed is None else seed
    terms = options.terms_from(rules, rule_options, seed, move_ms, bank_ms)
    checklist = _check(bot, terms, sandbox, show=(lambda _: None) if json else print_steps)
    if json:
        print_json(checklist)
    elif checklist.failure:
        print_failure(checklist.failure)
    else:
        words = [bot, *[SUGGESTED_OPPONENT] * (len(terms.rules.sides) - 1)]
        words += ["--rules", rules] if rules else []
        words += [word for option in rule_options or [] for word in ("--set", option)]
        words += [] if sandbox == "bubblewrap" else ["--sandbox", sandbox]
        out = console()
        out.print(f"\n{plain(bot_name(bot))} passes.", style="bold green")
        out.print(plain(f"Next: spar match {shlex.join(words)}"), soft_wrap=True)
    if not checklist.ok:
        raise typer.Exit(1)


def _check(
    bot: str, terms: "MatchSettings", sandbox_name: str, show: Callable[[list["CheckStep"]], None]
) -> "Checklist":
    from msgspec.structs import replace

    from matches.packages import CheckFailure, Checklist, CheckStep, PackageError, check, load
    from matches.packages.builds.build_cache import built_once, get_user_cache_dir
    from matches.packages.errors import BuildError, NoSuchBot
    from sandbox import open_sandbox

    steps: list[CheckStep] = []

    def add(*more: CheckStep) -> None:
        steps.extend(more)
        show(list(more))

    with tempfile.TemporaryDirectory(prefix="spar-source-") as scratch:
        try:
            source = load(bot, Path(scratch) / "source")
        except NoSuchBot:
            raise
        except PackageError as error:
            add(CheckStep("unpack", False))
            return Checklist(False, steps, CheckFailure("unpack", str(error)))
        add(CheckStep("unpack", True, _described(source)))
        cache = get_user_cache_dir()
        with open_sandbox(sandbox_name) as sandbox:
            try:
                built = built_once(source, sandbox, cache)
            except BuildError as error:
                add(CheckStep("build", False))
                return Checklist(False, steps, CheckFailure.of_build(error.log))
            add(CheckStep("build", True, "built" if source.compiled else "nothing to compile"))
            tried = check(built, terms.rules, terms.clock, sandbox, cache, terms.seed)
    add(*tried.steps)
    return replace(tried, steps=steps)


def _described(source: "BotSource") -> str:
    from rich.filesize import decimal

    from matches.packages import LANGUAGES

    parts = [LANGUAGES[source.language].name, pluralise(source.files, "file"), decimal(source.size)]
    if source.entry:
        renamed = "" if source.entry == source.found_entry else f" (run as {source.entry})"
        parts.append(f"starts at {source.found_entry}{renamed}")
    return ", ".join(parts)
