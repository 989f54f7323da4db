"""The Docker sandbox: a container of our runtime image for each program."""

import json
import os
from contextlib import ExitStack
from typing import Any

from docker.types import LogConfig, Mount

from sandbox.base import Sandbox
from sandbox.common import seccomp
from sandbox.common.copy_cache import Copies
from sandbox.docker.engine import Engine, asking
from sandbox.docker.process import Container
from sandbox.values import (
    BOT_GROUP,
    ENVIRONMENT,
    MIB,
    PROCESS_LIMITS,
    SHARED_MEMORY_BYTES,
    Limits,
    Program,
    bot_user,
)

PLAIN_RUNTIMES = ("runc", "crun")
MEND = "Check the image (SPAR_DOCKER_IMAGE) and the runtime (SPAR_DOCKER_RUNTIME)."


class Docker(Sandbox):
    name = "docker"

    def __init__(self) -> None:
        self._engine = engine = Engine(os.environ.get("SPAR_DOCKER_IMAGE") or "spar-runtime")
        self._runtime = os.environ.get("SPAR_DOCKER_RUNTIME") or engine.facts["DefaultRuntime"]
        self._copies = Copies(engine.copy_in, engine.has_volume, engine.remove_volume)
        self._profile = json.dumps(seccomp.docker_profile())
        super().__init__()
        self._prove(MEND)

    def guards(self) -> dict[str, str]:
        facts = self._engine.facts
        cgroup = f"a cgroup (version {facts.get('CgroupVersion', 1)})"
        plain = self._runtime in PLAIN_RUNTIMES
        return {
            "network": "a container with no network",
            "files": f"the image {self._engine.image} and the bot's own folder, read-only",
            "environment": "emptied",
            "user": "an unprivileged one for each bot",
            "system calls": "a seccomp list" if plain else f"left to {self._runtime}",
            "memory": cgroup if facts.get("SwapLimit") else f"{cgroup} that does not count swap",
            "threads": cgroup if plain else f"{cgroup}, with room for {self._runtime}'s own",
            "scratch": "a tmpfs of fixed size",
            "cores": cgroup,
        }

    def close(self) -> None:
        super().close()
        self._copies.trim(0)
        self._engine.api.close()

    def _start(self, program: Program, limits: Limits, writable: list[str]) -> Container:
        engine, user = self._engine, bot_user()
        variables = (f"{k}={v}" for k, v in {**ENVIRONMENT, **program.environment}.items())
        with ExitStack() as cleanup, asking():
            mounts = [
                Mount(inside, cleanup.enter_context(self._copies.borrow(folder)), read_only=True)
                for inside, folder in program.folders.items()
            ]
            container = engine.api.create_container(
                engine.image,
                # `env` drops what the image and the engine would add.
                entrypoint=["env", "-i", *variables, "prlimit", *PROCESS_LIMITS, "--"],
                command=list(program.command),
                working_dir=program.start_folder,
                user=f"{user}:{BOT_GROUP}",
                hostname="sandbox",
                stdin_open=True,
                # Spares runc the engine's slow set-up of a network that is empty either way.
                network_disabled=self._runtime == "runc",
                labels=engine.labels,
                host_config=engine.api.create_host_config(
                    mounts=mounts, **self._confinement(limits, writable, user)
                ),
                use_config_proxy=False,
            )["Id"]
            cleanup.callback(engine.remove_container, container)
            return Container(engine, container, cleanup)

    def _tasks(self, limits: Limits) -> int:
        """Init takes one place. A runtime with a kernel of its own needs many more for itself."""
        return limits.threads + 1 if self._runtime in PLAIN_RUNTIMES else 4 * limits.threads + 128

    def _confinement(self, limits: Limits, writable: list[str], user: int) -> dict[str, Any]:
        scratch = f"exec,nosuid,nodev,size={limits.scratch_mb}m,uid={user},gid={BOT_GROUP}"
        return {
            "runtime": self._runtime,
            "init": True,
            "network_mode": "none",
            "ipc_mode": "private",
            "read_only": True,
            "tmpfs": dict.fromkeys(writable, scratch),
            "shm_size": SHARED_MEMORY_BYTES,
            "cap_drop": ["ALL"],
            "security_opt": ["no-new-privileges", f"seccomp={self._profile}"],
            "mem_limit": limits.memory_mb * MIB,
            "memswap_limit": limits.memory_mb * MIB,
            "pids_limit": self._tasks(limits),
            "cpu_period": 100_000,
            "cpu_quota": limits.cores * 100_000,
            "log_config": LogConfig(type="none"),
        }
