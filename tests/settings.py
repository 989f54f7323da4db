"""The real settings, on a private data folder."""

import atexit
import os
import shutil
import tempfile

os.environ["SPAR_DATA"] = tempfile.mkdtemp(prefix="spar-test-")
atexit.register(shutil.rmtree, os.environ["SPAR_DATA"], ignore_errors=True)
# No test may reach a real package index.
os.environ["SPAR_PYTHON_INDEX"] = tempfile.mkdtemp(dir=os.environ["SPAR_DATA"])

from arena.settings import *  # noqa: F403
from arena.settings import DATA_DIR, DATABASES

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]

# A file, not memory, so that threads and locks behave as they do in a real arena.
if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    DATABASES["default"]["TEST"] = {"NAME": DATA_DIR / "test.sqlite3"}
