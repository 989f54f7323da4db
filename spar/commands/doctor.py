import shutil
from typing import TYPE_CHECKING, Any

import typer

from spar import options
from spar.output import console, plain, print_json, table

if TYPE_CHECKING:
    from matches.packages import Language


def run(sandbox: options.SandboxName = "bubblewrap", json: options.Json = False) -> None:
    """Say which languages this machine has and how to add the rest, and try each guard.

    The status is 1 if the sandbox does not start or a guard does not hold. A missing language is
    no failure.
    """
    report = _examine(sandbox)
    if json:
        print_json(report)
    else:
        _print(report)
    if not report["ok"]:
        raise typer.Exit(1)


def _examine(name: str) -> dict[str, Any]:
    from matches.packages import LANGUAGES, toolchains
    from sandbox import SandboxError, open_sandbox
    from sandbox.selftest.runner import run_self_test

    trouble, means, trials = "", {}, []
    try:
        with open_sandbox(name) as sandbox:
            versions = toolchains(sandbox)
            means = sandbox.guards()
            trials = run_self_test(sandbox) if means else []
    except SandboxError as error:
        trouble = str(error)
        with open_sandbox("none") as sandbox:
            versions = toolchains(sandbox)
    seen_by = "none" if trouble else name
    return {
        "ok": not trouble and all(trial.held for trial in trials),
        "sandbox": name,
        "trouble": trouble,
        "languages": [
            {
                "language": key,
                "name": language.name,
                "version": versions.get(key),
                "mend": "" if key in versions else _mend(language, seen_by),
            }
            for key, language in LANGUAGES.items()
        ],
        "guards": [trial._asdict() for trial in trials],
        "means": means,
    }


def _mend(language: "Language", sandbox: str) -> str:
    if sandbox == "docker":
        return f"Add {', '.join(language.programs)} to the runtime image."
    mend = f"On Debian or Ubuntu: sudo {language.install}" if language.install else ""
    found = shutil.which(language.programs[0])
    if sandbox != "none" and found and not found.startswith(("/usr/", "/bin/")):
        mend = (
            f"The sandbox does not see {found}. Name that toolchain's folder in "
            f"SPAR_SANDBOX_TOOLCHAINS, or install the system's. {mend}"
        )
    return mend.strip() or f"Install {', '.join(language.programs)}."


def _print(report: dict[str, Any]) -> None:
    from rich.text import Text

    out = console()
    where = "without a sandbox" if report["trouble"] else f"with --sandbox {report['sandbox']}"
    languages = table("Language", f"Version {where}")
    for row in report["languages"]:
        missing = Text.assemble(("Missing. ", "yellow"), plain(row["mend"]))
        languages.add_row(
            Text(row["name"]), Text(plain(row["version"])) if row["version"] else missing
        )
    out.print(languages)
    out.print()
    if report["guards"]:
        guards = table("Guard, as just tried", "In force")
        for row in report["guards"]:
            failed = Text(f"NO. {plain(row['detail'])}", "bold red")
            guards.add_row(Text(row["name"]), Text("yes", "green") if row["held"] else failed)
        means = table("What", "Is guarded by")
        for what, how in report["means"].items():
            means.add_row(Text(what), Text(how))
        out.print(guards, "", means, "")
    if report["trouble"]:
        out.print(f"The {report['sandbox']} sandbox does not work here.", style="bold red")
        out.print(plain(report["trouble"], lines=True), soft_wrap=True)
    elif not report["guards"]:
        out.print("No guard is in force. Run only bots that you trust.", style="yellow")
    elif report["ok"]:
        out.print("Every guard held.", style="bold green")
    else:
        out.print("A guard did not hold. Do not run strangers' bots here.", style="bold red")
