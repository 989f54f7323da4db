"""The connection to the Docker engine: checks it, copies files to volumes and removes orphans."""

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
from sandbox.common.copy_cache import walk_directory, world_readable_mode
from sandbox.errors import SandboxError

DOCKERFILE_DIR = Path(__file__).parent.parent
OWNER_LABEL = "spar.owner"
# The PID of a worker in a container means nothing outside it, so this label names the container.
OWNER_CONTAINER_LABEL = "spar.home"
# If its kernel does not support one of these limits, the engine only warns and then ignores it.
REQUIRED_LIMITS = {"MemoryLimit": "memory", "PidsLimit": "processes", "CpuCfsQuota": "CPU time"}
CONNECTION_HINT = (
    "Start Docker, give this user access to its socket, or set DOCKER_HOST to the right socket."
)


@contextmanager
def translate_docker_errors() -> Iterator[None]:
    """Turn the engine's errors into SandboxError, because they are never the program's fault."""
    try:
        yield
    except APIError as error:
        raise SandboxError(f"The Docker engine refused a request: {error.explanation}") from error
    except (DockerException, OSError) as error:
        message = f"The Docker engine does not answer: {error}\n{CONNECTION_HINT}"
        raise SandboxError(message) from error


class DockerEngine:
    def __init__(self, image: str) -> None:
        self.image = image
        url = os.environ.get("DOCKER_HOST") or "unix:///var/run/docker.sock"
        if not url.startswith("unix://"):
            raise SandboxError(
                f"DOCKER_HOST is {url}, but the sandbox needs an engine on this machine, with a "
                "unix:// URL. Run `spar worker` on the machine that has the engine."
            )
        try:
            self.api = docker.APIClient(url, timeout=120)
        except DockerException as error:
            raise SandboxError(f"No Docker engine answers at {url}. {CONNECTION_HINT}") from error
        with translate_docker_errors():
            self.info: dict[str, Any] = self.api.info()
            self._require_limits()
            self._require_image()
            self.labels = {
                OWNER_LABEL: ownership.get_owner_tag(),
                OWNER_CONTAINER_LABEL: self._get_container_tag(socket.gethostname()),
            }
            self._remove_orphans()

    def copy_to_volume(self, directory: Path) -> str:
        """Copy a directory to a new volume, and return the volume's name.

        Unlike a bind mount, this works whatever the engine can see and whoever owns the files.
        """
        with translate_docker_errors(), tempfile.TemporaryFile() as archive:
            _write_archive(directory, archive)
            volume: str = self.api.create_volume(labels=self.labels)["Name"]
            try:
                # Files can reach a volume only through a container, but it does not have to run.
                container_id = self._create_container_with(Mount("/copy", volume))
                try:
                    self.api.put_archive(container_id, "/copy", archive)
                finally:
                    self.remove_container(container_id)
            except BaseException:
                self.remove_volume(volume)
                raise
        return volume

    def find_path_for_binding(self, directory: Path) -> str | None:
        """Return the engine's own path to a directory, or None if it cannot mount the directory."""
        # With SELinux or remapped users, a container may not read the host's files.
        options = " ".join(self.info.get("SecurityOptions") or [])
        if "selinux" in options or "userns" in options:
            return None
        source = directory.resolve()
        if own_container := self.labels[OWNER_CONTAINER_LABEL]:
            mounts = self.api.inspect_container(own_container.split()[0])["Mounts"]
            holders = [mount for mount in mounts if source.is_relative_to(mount["Destination"])]
            holder = max(holders, key=lambda mount: len(mount["Destination"]), default=None)
            if holder is None or not holder["Source"]:
                return None
            source = holder["Source"] / source.relative_to(holder["Destination"])
        # An engine in a virtual machine has other files, and refuses a path that it lacks.
        with suppress(APIError):
            mount = Mount("/copy", str(source), type="bind", read_only=True)
            self.remove_container(self._create_container_with(mount))
            return str(source)
        return None

    def _create_container_with(self, mount: Mount) -> str:
        host_config = self.api.create_host_config(mounts=[mount])
        container = self.api.create_container(
            self.image, ["true"], labels=self.labels, host_config=host_config
        )
        return str(container["Id"])

    def has_volume(self, volume: str) -> bool:
        with translate_docker_errors(), suppress(NotFound):
            return bool(self.api.inspect_volume(volume))
        return False

    def remove_volume(self, volume: str) -> None:
        """Try to remove a volume. If that fails, a later worker removes it as an orphan."""
        with suppress(DockerException, OSError):
            self.api.remove_volume(volume)

    def remove_container(self, container_id: str) -> None:
        """Try to remove a container. If that fails, a later worker removes it as an orphan."""
        with suppress(DockerException, OSError):
            self.api.remove_container(container_id, force=True)

    def _require_limits(self) -> None:
        missing = [resource for key, resource in REQUIRED_LIMITS.items() if not self.info.get(key)]
        if not any("seccomp" in option for option in self.info.get("SecurityOptions") or []):
            missing.append("system calls")
        if missing:
            raise SandboxError(
                f"This Docker engine cannot limit {' or '.join(missing)}. Run `docker info` to see "
                "what its kernel lacks. A rootless engine needs cgroup version 2 with delegation."
            )

    def _require_image(self) -> None:
        try:
            self.api.inspect_image(self.image)  # type: ignore[no-untyped-call]
        except NotFound as error:
            raise SandboxError(
                f"Docker has no image called {self.image}. Build it with "
                f"`docker build -t {self.image} {DOCKERFILE_DIR}`."
            ) from error

    def _get_container_tag(self, id_or_hostname: str) -> str:
        """Return a container's id and start time, or "" if no such container is running."""
        with suppress(NotFound):
            details = self.api.inspect_container(id_or_hostname)
            names = (details["Id"], details["Config"]["Hostname"])
            if details["State"]["Running"] and id_or_hostname in names:
                return f"{details['Id']} {details['State']['StartedAt']}"
        return ""

    def _is_orphaned(self, labels: dict[str, str]) -> bool:
        container_tag = labels.get(OWNER_CONTAINER_LABEL)
        if container_tag and self._get_container_tag(container_tag.split()[0]) != container_tag:
            return True
        return ownership.is_orphaned(labels[OWNER_LABEL])

    def _remove_orphans(self) -> None:
        created_by_spar = {"label": OWNER_LABEL}
        for container in self.api.containers(all=True, filters=created_by_spar):
            if self._is_orphaned(container["Labels"]):
                self.remove_container(container["Id"])
        for volume in self.api.volumes(filters=created_by_spar)["Volumes"] or []:
            if self._is_orphaned(volume["Labels"]):
                self.remove_volume(volume["Name"])


def _write_archive(directory: Path, file: io.BufferedRandom) -> None:
    with tarfile.open(fileobj=file, mode="w") as archive:
        for path, status in walk_directory(directory):
            member = tarfile.TarInfo(str(path.relative_to(directory)))
            member.mode, member.mtime = world_readable_mode(status), int(status.st_mtime)
            if stat.S_ISDIR(status.st_mode):
                member.type = tarfile.DIRTYPE
                archive.addfile(member)
            else:
                member.size = status.st_size
                with path.open("rb") as content:
                    archive.addfile(member, content)
    file.seek(0)
