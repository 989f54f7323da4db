"""What the Docker sandbox asks of its engine besides running containers."""

import io
import os
import socket
import stat
import tarfile
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import docker
from docker.errors import APIError, DockerException, NotFound
from docker.types import Mount

from sandbox.common import ownership
from sandbox.common.copy_cache import contents, public_mode
from sandbox.errors import SandboxError

OWNER_LABEL = "spar.owner"
# A worker in a container has process ids of its own, so it also names that container.
HOME_LABEL = "spar.home"
# The engine would drop a limit that its kernel lacks, with no more than a warning.
NEEDED = {"MemoryLimit": "memory", "PidsLimit": "processes", "CpuCfsQuota": "CPU time"}
MEND = "Start Docker, let this user use its socket, or name the socket in DOCKER_HOST."


@contextmanager
def asking() -> Iterator[None]:
    """Whatever goes wrong with the engine is the host's failure."""
    try:
        yield
    except APIError as error:
        raise SandboxError(f"The Docker engine refused: {error.explanation}") from error
    except (DockerException, OSError) as error:
        raise SandboxError(f"The Docker engine does not answer: {error}\n{MEND}") from error


class Engine:
    def __init__(self, image: str) -> None:
        self.image = image
        address = os.environ.get("DOCKER_HOST") or "unix:///var/run/docker.sock"
        if not address.startswith("unix://"):
            raise SandboxError(
                f"DOCKER_HOST is {address}, but the sandbox needs an engine on this machine, at a "
                "unix:// address. Run `spar worker` where the engine is."
            )
        try:
            self.api = docker.APIClient(address, timeout=120)
        except DockerException as error:
            raise SandboxError(f"No Docker engine answers at {address}. {MEND}") from error
        with asking():
            self.facts: dict[str, Any] = self.api.info()
            self._check()
            self.labels = {
                OWNER_LABEL: ownership.mark(),
                HOME_LABEL: self._life(socket.gethostname()),
            }
            self._reap()

    def copy_in(self, folder: Path) -> str:
        """A volume with a folder's files. A bind would name the engine's paths, and not ours."""
        with asking(), tempfile.TemporaryFile() as archive:
            _pack(folder, archive)
            volume: str = self.api.create_volume(labels=self.labels)["Name"]
            try:
                # Files reach a volume only through a container, which need never start.
                mounts = self.api.create_host_config(mounts=[Mount("/copy", volume)])
                carrier = self.api.create_container(
                    self.image, ["true"], labels=self.labels, host_config=mounts
                )["Id"]
                try:
                    self.api.put_archive(carrier, "/copy", archive)
                finally:
                    self.remove_container(carrier)
            except BaseException:
                self.remove_volume(volume)
                raise
        return volume

    def has_volume(self, volume: str) -> bool:
        with asking(), suppress(NotFound):
            return bool(self.api.inspect_volume(volume))
        return False

    def remove_volume(self, volume: str) -> None:
        """What cannot be removed now is left to the next start, as with containers."""
        with suppress(DockerException, OSError):
            self.api.remove_volume(volume)

    def remove_container(self, container: str) -> None:
        with suppress(DockerException, OSError):
            self.api.remove_container(container, force=True)

    def _check(self) -> None:
        lacking = [what for key, what in NEEDED.items() if not self.facts.get(key)]
        if not any("seccomp" in option for option in self.facts.get("SecurityOptions") or []):
            lacking.append("system calls")
        if lacking:
            raise SandboxError(
                f"This Docker engine cannot limit {' or '.join(lacking)}. `docker info` says what "
                "its kernel lacks; a rootless engine needs cgroup version 2 with delegation."
            )
        try:
            self.api.inspect_image(self.image)  # type: ignore[no-untyped-call]
        except NotFound as error:
            raise SandboxError(
                f"Docker has no image {self.image}. Make it with "
                f"`docker build -t {self.image} {Path(__file__).parent.parent}`."
            ) from error

    def _life(self, container: str) -> str:
        """Names a container's present run, and is empty if it has none."""
        with suppress(NotFound):
            found = self.api.inspect_container(container)
            if found["State"]["Running"] and container in (
                found["Id"],
                found["Config"]["Hostname"],
            ):
                return f"{found['Id']} {found['State']['StartedAt']}"
        return ""

    def _abandoned(self, labels: dict[str, str]) -> bool:
        home = labels.get(HOME_LABEL)
        if home and self._life(home.split()[0]) != home:
            return True
        return ownership.is_gone(labels[OWNER_LABEL])

    def _reap(self) -> None:
        ours = {"label": OWNER_LABEL}
        for container in self.api.containers(all=True, filters=ours):
            if self._abandoned(container["Labels"]):
                self.remove_container(container["Id"])
        for volume in self.api.volumes(filters=ours)["Volumes"] or []:
            if self._abandoned(volume["Labels"]):
                self.remove_volume(volume["Name"])


def _pack(folder: Path, file: io.BufferedRandom) -> None:
    with tarfile.open(fileobj=file, mode="w") as archive:
        for path, status in contents(folder):
            entry = tarfile.TarInfo(str(path.relative_to(folder)))
            entry.mode, entry.mtime = public_mode(status), int(status.st_mtime)
            if stat.S_ISDIR(status.st_mode):
                entry.type = tarfile.DIRTYPE
                archive.addfile(entry)
            else:
                entry.size = status.st_size
                with path.open("rb") as content:
                    archive.addfile(entry, content)
    file.seek(0)
