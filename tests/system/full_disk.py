"""Fills the disk of a real `spar up` while it works, and checks that it continues afterwards.

The data folder and the temporary folder are on a small tmpfs that only the arena sees.
"""

import errno
import random
import threading
import time
from contextlib import contextmanager
from pathlib import Path

import httpx

from tests.support import SHORTEST_BOT, SPAR, eventually
from tests.system.arena import Arena

DISK_MIB = 64
# Each process says once a minute that the disk is full, and each task when it works again.
MAX_LINES_A_MINUTE = 20


def on_small_disk(folder):
    """The start of a command that runs the rest with a small private disk at this folder."""
    folder.mkdir()
    mount = f'mount -t tmpfs -o size={DISK_MIB}m none "$0" && exec "$@"'
    return ["unshare", "--mount", "sh", "-c", mount, str(folder)]


@contextmanager
def keep_full(process, folder):
    """Fill the process's small disk, and also take any space that is freed during the block."""
    filler, done = Path(f"/proc/{process.pid}/root{folder}/filler"), threading.Event()

    def fill():
        try:
            while file.tell() <= DISK_MIB << 20:
                file.write(bytes(1 << 20))
            raise AssertionError("this is not the small disk")
        except OSError as error:
            assert error.errno == errno.ENOSPC

    def refill():
        while not done.wait(0.01):
            fill()

    with filler.open("wb", buffering=0) as file:
        fill()
        thread = threading.Thread(target=refill)
        thread.start()
        try:
            yield
        finally:
            done.set()
            thread.join()
            filler.unlink()


def upload(api, name, padding=0):
    source = f"# {name} {random.randbytes(padding).hex()}\n{SHORTEST_BOT}"
    return api.post("bots/", files={"file": (f"{name}.py", source.encode())})


def survive_full_disk(folder, seconds):
    """Keep the disk full for this long. Return what the arena printed meanwhile."""
    disk = folder / "data"
    command = [*on_small_disk(disk), *SPAR]
    with (
        Arena(folder, command=command, TMPDIR=disk, SPAR_SEARCH_SHARE=0) as arena,
        httpx.Client(base_url=f"{arena.url}/api/v1/", timeout=60, trust_env=False) as api,
    ):
        sign_in = {"username": "admin", "password": arena.admin_password, "name": "storm"}
        api.headers["Authorization"] = f"Bearer {api.post('tokens/', json=sign_in).json()['token']}"
        eventually(lambda: arena.get("/api/v1/status/")["running"])
        assert upload(api, "before").status_code == 201
        greeting = arena.output

        with keep_full(arena.process, disk):
            time.sleep(seconds)
            # Django keeps a small upload in memory, and writes a large one while it arrives.
            for padding in (50_000, 5_000_000):
                refused = upload(api, "during", padding)
                assert refused.status_code == 507, refused.text
                assert "disk is full" in refused.json()["detail"]
            assert "disk is full" in arena.get("/api/v1/status/")["troubles"][0]

        def is_checked():
            state = api.get("bots/before/versions/1/").json()["state"]
            assert state != "failed"
            return state == "ready"

        eventually(is_checked, 240, "the upload from before is checked")
        assert upload(api, "after").status_code == 201
        assert arena.get("/api/v1/status/")["parked"] == 0
        printed = arena.output.removeprefix(greeting)

    assert "Traceback" not in printed and "exited" not in printed, printed
    assert len(printed.splitlines()) <= MAX_LINES_A_MINUTE * (seconds // 60 + 1), printed
    return printed.splitlines()
