#!/usr/bin/env python3
"""Django's command line, on the data folder that `make run` uses."""

import importlib
import os
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent


def main() -> None:
    sys.path.insert(0, str(ROOT / "platform"))
    if sys.argv[1:2] == ["test"]:
        os.execv(sys.executable, [sys.executable, "-m", "pytest", *sys.argv[2:]])
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "arena.settings")
    os.environ.setdefault("SPAR_DATA", str(ROOT / "spar-data"))
    try:
        from django.core.exceptions import ImproperlyConfigured
        from django.core.management import execute_from_command_line
    except ImportError:
        sys.exit("Django is not installed here. Run `make setup`, then `. .venv/bin/activate`.")
    try:
        # Django would hide the error about an invalid setting, and then fail on something else.
        settings = importlib.import_module(os.environ["DJANGO_SETTINGS_MODULE"])
    except ImproperlyConfigured as error:
        sys.exit(str(error))
    for problem in settings.SETTINGS_PROBLEMS:
        print(f"Warning: {problem}", file=sys.stderr)
    execute_from_command_line(sys.argv)


if __name__ == "__main__":
    main()
