import shlex
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from matches.house_bots import SUGGESTED_OPPONENT
from matches.wording import counted
from spar import options
from spar.checklist import print_failure, print_steps
from spar.output import console, plain, print_json

if TYPE_CHECKING:
    from matches.packages import Checklist, Source, Step
    from matches.terms import Terms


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
    from matches.packages.checking import CHECK_SEED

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
    bot: str, terms: "Terms", sandbox_name: str, show: Callable[[list["Step"]], None]
) -> "Checklist":
    from msgspec.structs import replace

    from matches.packages import Checklist, Failure, PackageError, Step, check, load
    from matches.packages.errors import BuildError, NoSuchBot
    from matches.packages.shelf import built_once, user_cache
    from sandbox import open_sandbox

    steps: list[Step] = []

    def add(*more: Step) -> None:
        steps.extend(more)
        show(list(more))

    with tempfile.TemporaryDirectory(prefix="spar-source-") as scratch:
        try:
            source = load(bot, Path(scratch) / "source")
        except NoSuchBot:
            raise
        except PackageError as error:
            add(Step("unpack", False))
            return Checklist(False, steps, Failure("unpack", str(error)))
        add(Step("unpack", True, _described(source)))
        cache = user_cache()
        with open_sandbox(sandbox_name) as sandbox:
            try:
                built = built_once(source, sandbox, cache)
            except BuildError as error:
                add(Step("build", False))
                return Checklist(False, steps, Failure.of_build(error.log))
            add(Step("build", True, "built" if source.compiled else "nothing to compile"))
            tried = check(built, terms.rules, terms.clock, sandbox, cache, terms.seed)
    add(*tried.steps)
    return replace(tried, steps=steps)


def _described(source: "Source") -> str:
    from rich.filesize import decimal

    from matches.packages import LANGUAGES

    parts = [LANGUAGES[source.language].name, counted(source.files, "file"), decimal(source.size)]
    if source.entry:
        renamed = "" if source.entry == source.found_entry else f" (run as {source.entry})"
        parts.append(f"starts at {source.found_entry}{renamed}")
    return ", ".join(parts)
