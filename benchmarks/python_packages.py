"""How long a scikit-learn bot takes from upload to live, the first time and the second.

It downloads about 70 MB from the package index in SPAR_PYTHON_INDEX, which by default is PyPI.
"""

import tempfile
import time
from pathlib import Path

from benchmarks.report import report
from tests.support import SHORTEST_BOT, spar
from tests.system.arena import Arena

MODEL = """
from sklearn.ensemble import RandomForestRegressor
RandomForestRegressor(10).fit([[0], [1]], [0, 1])
"""
UPLOADS = [
    # The house bots' checks are still in the queue when the first upload arrives.
    ("", "warm-up", "", ""),
    ("A bot without packages", "plain", "", ""),
    ("A scikit-learn bot, on an empty cache", "forest", "scikit-learn", MODEL),
    ("Its second version", "forest", "scikit-learn", f"{MODEL}# Version 2"),
]


def main() -> None:
    results = []
    with tempfile.TemporaryDirectory() as name, Arena(Path(name), "--cores", "1") as arena:
        options = {"cwd": name, "env": {"HOME": name, "XDG_CONFIG_HOME": name}, "check": True}
        spar("login", arena.url, "--username=admin", input=f"{arena.admin_password}\n", **options)
        for label, bot, requirements, code in UPLOADS:
            (folder := Path(name, bot)).mkdir(exist_ok=True)
            (folder / "bot.py").write_text(f"{code}\n{SHORTEST_BOT}")
            (folder / "requirements.txt").write_text(requirements)
            before, started = arena.log.count("Installing"), time.monotonic()
            spar("submit", bot, **options)
            seconds = time.monotonic() - started
            if label:
                results.append((label, seconds, arena.log.count("Installing") - before))
    plain = results[0][1]
    rows = [[label, f"{s:.1f} s", f"{s / plain:.1f}", wheels] for label, s, wheels in results]
    header = ["Upload", "Time", "Times the first row", "Wheels downloaded"]
    report("`spar submit`, while the ladders keep one core busy", header, rows)


if __name__ == "__main__":
    main()
