"""`spar doctor`: lists this machine's languages and tests its sandbox."""

from typing import Any

import typer

from spar import options
from spar.output import escape, make_console, make_table, print_json


def run(
    sandbox: options.SandboxName = options.DEFAULT_SANDBOX, as_json: options.Json = False
) -> None:
    """List this machine's languages and test its sandbox.

    It shows how to install each missing language, and tests each guard of the sandbox. The exit
    status is 1 if the sandbox does not start or a guard fails. A missing language is not an error.
    """
    report = _make_report(sandbox)
    if as_json:
        print_json(report)
    else:
        _print_report(report)
    if not report["ok"]:
        raise typer.Exit(1)


def _make_report(name: str) -> dict[str, Any]:
    """Return the output of `--json`. Its keys are released, so they cannot be renamed."""
    from matches.packages import LANGUAGES, toolchains
    from sandbox import SandboxError, open_sandbox
    from spar.toolchain_hints import get_install_hint

    sandbox_error, mechanisms, probes = "", {}, []
    try:
        with open_sandbox(name) as sandbox:
            versions = toolchains(sandbox)
            mechanisms = sandbox.guards()
            if mechanisms:
                # The probes cannot be imported on Windows, where there are no guards to test.
                from sandbox.selftest.runner import run_self_test

                probes = run_self_test(sandbox)
    except SandboxError as error:
        sandbox_error = str(error)
        with open_sandbox("none") as sandbox:
            versions = toolchains(sandbox)
    probed_sandbox = "none" if sandbox_error else name
    return {
        "ok": not sandbox_error and all(probe.held for probe in probes),
        "sandbox": name,
        "trouble": sandbox_error,
        "languages": [
            {
                "language": key,
                "name": language.name,
                "version": versions.get(key),
                "mend": "" if key in versions else get_install_hint(language, probed_sandbox),
            }
            for key, language in LANGUAGES.items()
        ],
        "guards": [probe._asdict() for probe in probes],
        "means": mechanisms,
    }


def _print_report(report: dict[str, Any]) -> None:
    from rich.text import Text

    out = make_console()
    where = "without a sandbox" if report["trouble"] else f"with --sandbox {report['sandbox']}"
    languages = make_table("Language", f"Version {where}")
    for row in report["languages"]:
        version = Text(escape(row["version"])) if row["version"] else Text("missing", "yellow")
        languages.add_row(Text(row["name"]), version)
    out.print(languages)
    out.print()
    for row in report["languages"]:
        if row["mend"]:
            # A table would wrap or cut the hint's command, which must be fit to copy.
            out.print(Text(f"{row['name']} is missing. {escape(row['mend'])}\n"), soft_wrap=True)
    if report["guards"]:
        guards = make_table("Guard", "Test result")
        for row in report["guards"]:
            failed = Text(f"FAILED. {escape(row['detail'])}", "bold red")
            guards.add_row(Text(row["name"]), Text("passed", "green") if row["held"] else failed)
        mechanisms = make_table("What is restricted", "How")
        for resource, mechanism in report["means"].items():
            mechanisms.add_row(Text(resource), Text(mechanism))
        out.print(guards, "", mechanisms, "")
    if report["trouble"]:
        out.print(
            f"The {report['sandbox']} sandbox does not work on this machine.", style="bold red"
        )
        out.print(escape(report["trouble"], multiline=True), soft_wrap=True)
    elif not report["guards"]:
        out.print("There is no sandbox, so run only bots that you trust.", style="yellow")
    elif report["ok"]:
        out.print("The sandbox passed every test.", style="bold green")
    else:
        out.print("The sandbox failed a test. Run only bots that you trust.", style="bold red")
