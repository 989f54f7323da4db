"""Sets up the Docker sandbox, and creates a restricted container for each program."""

import json
import os
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from docker.types import LogConfig, Mount

from sandbox.base import Sandbox
from sandbox.common import seccomp
from sandbox.common.copy_cache import CopyCache
from sandbox.common.environment import (
    BOT_GID,
    DEFAULT_VARIABLES,
    DEV_SHM_BYTES,
    choose_bot_uid,
    make_prlimit_options,
)
from sandbox.docker.engine import DockerEngine, translate_docker_errors
from sandbox.docker.process import DockerProcess
from sandbox.values import MIB, Limits, Program

# Other runtimes, such as gVisor's runsc, give each container its own kernel.
HOST_KERNEL_RUNTIMES = ("runc", "crun")
CPU_PERIOD_MICROSECONDS = 100_000
STARTUP_HINT = "Check the image (SPAR_DOCKER_IMAGE) and the runtime (SPAR_DOCKER_RUNTIME)."
SNAP_HINT = (
    "This engine is Docker's snap, which cannot start a container with no-new-privileges. "
    "Remove the snap, and install the package docker.io."
)


class DockerSandbox(Sandbox):
    name = "docker"

    def __init__(self) -> None:
        self._engine = engine = DockerEngine(os.environ.get("SPAR_DOCKER_IMAGE") or "spar-runtime")
        self._runtime = os.environ.get("SPAR_DOCKER_RUNTIME") or engine.info["DefaultRuntime"]
        self._copies = CopyCache(engine.copy_to_volume, engine.has_volume, engine.remove_volume)
        self._immutable_copies = CopyCache(
            engine.copy_to_volume, engine.has_volume, engine.remove_volume, is_immutable=True
        )
        self._engine_paths: dict[Path, str | None] = {}
        self._seccomp_profile = json.dumps(seccomp.make_docker_profile())
        super().__init__()
        is_snap = engine.info.get("DockerRootDir", "").startswith("/var/snap/")
        self._verify_or_close(SNAP_HINT if is_snap else STARTUP_HINT)

    def guards(self) -> dict[str, str]:
        info, image, runtime = self._engine.info, self._engine.image, self._runtime
        cgroup = f"a cgroup (version {info.get('CgroupVersion', 1)})"
        host_kernel = runtime in HOST_KERNEL_RUNTIMES
        return {
            "network": "a container with no network",
            "files": f"read-only access to the image {image} and the bot's own files",
            "environment": "none of the worker's variables are passed on",
            "user": "an unprivileged user for each bot",
            "system calls": "a seccomp filter" if host_kernel else f"the runtime {runtime}",
            "memory": cgroup if info.get("SwapLimit") else f"{cgroup} that does not count swap",
            "threads": cgroup if host_kernel else f"{cgroup}, with extra threads for {runtime}",
            "scratch": "a tmpfs of fixed size",
            "cores": cgroup,
        }

    def close(self) -> None:
        super().close()
        self._copies.evict(keep=0)
        self._immutable_copies.evict(keep=0)
        self._engine.api.close()

    def _start(self, program: Program, limits: Limits, writable: list[str]) -> DockerProcess:
        engine, uid = self._engine, choose_bot_uid()
        environment = {**DEFAULT_VARIABLES, **program.environment}
        variables = (f"{name}={value}" for name, value in environment.items())
        with ExitStack() as cleanup, translate_docker_errors():
            mounts = [
                self._make_mount(inside, path, inside in program.immutable, cleanup)
                for inside, path in program.folders.items()
            ]
            container_id = engine.api.create_container(
                engine.image,
                # `env -i` drops the variables that the image and the engine would add.
                entrypoint=["env", "-i", *variables, "prlimit", *make_prlimit_options(), "--"],
                command=list(program.command),
                working_dir=program.start_folder,
                user=f"{uid}:{BOT_GID}",
                hostname="sandbox",
                stdin_open=True,
                # With runc this skips the engine's slow network set-up. There is no network anyway.
                network_disabled=self._runtime == "runc",
                labels=engine.labels,
                host_config=engine.api.create_host_config(
                    mounts=mounts, **self._make_restrictions(limits, writable, uid)
                ),
                use_config_proxy=False,
            )["Id"]
            cleanup.callback(engine.remove_container, container_id)
            return DockerProcess(engine, container_id, cleanup)

    def _make_mount(self, inside: str, path: Path, is_immutable: bool, cleanup: ExitStack) -> Mount:
        if is_immutable:
            if path not in self._engine_paths:
                self._engine_paths[path] = self._engine.find_path_for_binding(path)
            if source := self._engine_paths[path]:
                return Mount(inside, source, type="bind", read_only=True)
        copies = self._immutable_copies if is_immutable else self._copies
        return Mount(inside, cleanup.enter_context(copies.borrow(path)), read_only=True)

    def _get_pids_limit(self, limits: Limits) -> int:
        # Init needs one more process. A runtime with its own kernel needs many more for itself.
        if self._runtime in HOST_KERNEL_RUNTIMES:
            return limits.threads + 1
        return 4 * limits.threads + 128

    def _make_restrictions(self, limits: Limits, writable: list[str], uid: int) -> dict[str, Any]:
        tmpfs_options = f"exec,nosuid,nodev,size={limits.scratch_mb}m,uid={uid},gid={BOT_GID}"
        return {
            "runtime": self._runtime,
            "init": True,
            "network_mode": "none",
            "ipc_mode": "private",
            "read_only": True,
            "tmpfs": dict.fromkeys(writable, tmpfs_options),
            "shm_size": DEV_SHM_BYTES,
            "cap_drop": ["ALL"],
            "security_opt": ["no-new-privileges", f"seccomp={self._seccomp_profile}"],
            "mem_limit": limits.memory_mb * MIB,
            "memswap_limit": limits.memory_mb * MIB,
            "pids_limit": self._get_pids_limit(limits),
            "cpu_period": CPU_PERIOD_MICROSECONDS,
            "cpu_quota": limits.cores * CPU_PERIOD_MICROSECONDS,
            "log_config": LogConfig(type="none"),
        }
