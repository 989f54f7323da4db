"""Records the release's interface in `recorded/*.json`. Run `record_data` first.

Give it a checkout of the release in which `make setup` has been run. It needs bubblewrap:

    python -m tests.release.record_interface CHECKOUT
"""

import json
import os
import re
import sys
import tempfile
from pathlib import Path

from tests.release import interface
from tests.release.client import RECORDED
from tests.system.arena import Arena


def readable(value, indent=""):
    """JSON in which whatever fits on one line stays on one line."""
    line = json.dumps(value)
    if len(indent + line) <= 100 or not isinstance(value, dict | list):
        return line
    inner = f"{indent} "
    if isinstance(value, list):
        items = [inner + readable(each, inner) for each in value]
    else:
        items = [f"{inner}{json.dumps(key)}: {readable(v, inner)}" for key, v in value.items()]
    return f"{line[0]}\n" + ",\n".join(items) + f"\n{indent}{line[-1]}"


def record(checkout, folder):
    python = checkout / ".venv/bin/python"
    stored = interface.unpack_arena(folder)
    parts = interface.describe(python, folder)
    parts["settings"] = interface.site_settings(python, folder)

    docs = "".join(path.read_text() for path in checkout.glob("docs/*.md"))
    documented = set(re.findall(r"SPAR_[A-Z_]*[A-Z]", docs))
    parts["other_variables"] = sorted(documented - set(parts["settings"]["defaults"]))

    parts["json_keys"] = {
        name: interface.json_keys(python, folder, name, stored["answers"])
        for name in interface.JSON_CALLS
    }
    with Arena(folder, command=[checkout / ".venv/bin/spar"]) as arena:
        token = stored["tokens"]["ada"]
        parts["json_keys"]["submit"] = interface.submit_keys(python, folder, arena.url, token)

    parts["csv_headers"] = {
        path: answer["body"].splitlines()[0].split(",")
        for answers in stored["answers"].values()
        for path, answer in answers.items()
        if path.endswith(("quick/results.csv", "league/standings.csv"))
    }
    for name, part in parts.items():
        (RECORDED / f"{name}.json").write_text(readable(part) + "\n")


if __name__ == "__main__":
    # The release must import its own code.
    os.environ.pop("PYTHONPATH", None)
    with tempfile.TemporaryDirectory() as scratch:
        record(Path(sys.argv[1]).resolve(), Path(scratch).resolve())
