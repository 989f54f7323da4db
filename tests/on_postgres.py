"""Runs pytest with the site on a private PostgreSQL: `python -m tests.on_postgres tests/site`."""

import os
import subprocess
import sys

import pytest

from tests.services import Postgres


def main():
    try:
        database = Postgres()
    except pytest.skip.Exception as skip:
        print(f"The site's tests on PostgreSQL are skipped: {skip}")
        return "--no-skips" in os.environ.get("PYTEST_ADDOPTS", "")
    with database:
        environment = os.environ | {"SPAR_DATABASE_URL": database.url}
        return subprocess.call([sys.executable, "-m", "pytest", *sys.argv[1:]], env=environment)


if __name__ == "__main__":
    sys.exit(main())
