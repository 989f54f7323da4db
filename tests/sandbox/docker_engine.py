"""Starts a private Docker engine for the tests, and builds its images without a registry.

The engine has its own socket, data directory and network namespace, so it affects no other engine.
Images are kept in the user's cache, tagged with a hash of the Dockerfile. To build them in advance:

    python -m tests.sandbox.docker_engine
"""

import fcntl
import hashlib
import json
import os
import subprocess
import sys
import tempfile
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import docker

from tests.support import ROOT, eventually, find_program, need_all, need_root

CACHE = Path(os.environ.get("XDG_CACHE_HOME", "~/.cache")).expanduser() / "spar-tests"
USERS_LOCK, ADDRESS_FILE = CACHE / "users.lock", CACHE / "address.json"
BASE_IMAGE = "spar-base:bookworm"
DOCKERFILE = ROOT / "sandbox" / "Dockerfile"
RUNTIME_IMAGE = f"spar-runtime:{hashlib.sha256(DOCKERFILE.read_bytes()).hexdigest()[:12]}"
# slirp4netns forwards DNS queries from this address to the host's resolver.
RESOLVER = "10.0.2.3"
DIE_WITH_PARENT = ["setpriv", "--pdeathsig", "TERM"]
# The programs that start the engine and build its images, and their packages.
PACKAGES = {
    "dockerd": "docker.io",
    "docker": "docker.io",
    "debootstrap": "debootstrap",
    "slirp4netns": "slirp4netns",
    "ip": "iproute2",
    "iptables": "iptables",
    "unshare": "util-linux",
    "setpriv": "util-linux",
    "nsenter": "util-linux",
}

# Hides the settings and sockets of any engine that the machine already has.
ISOLATE_SCRIPT = """
ip link set lo up
for directory in /etc/docker /run/docker /run/containerd /opt/containerd; do
    mkdir -p $directory && mount -t tmpfs none $directory
done
exec "$@"
"""


@dataclass
class PrivateEngine:
    socket: Path
    pid: int
    client: docker.DockerClient

    @property
    def url(self):
        return f"unix://{self.socket}"

    def has_image(self, image):
        return bool(self.client.images.list(image))

    def run_docker(self, *arguments, **options):
        environment = os.environ | {"DOCKER_HOST": self.url, "DOCKER_BUILDKIT": "0"}
        command = [find_program("docker"), *map(str, arguments)]
        return subprocess.run(command, env=environment, check=True, **options)

    @contextmanager
    def online(self):
        """Let the engine's namespace reach the package mirrors. Only one process can at a time."""
        ready_read, ready_write = os.pipe()
        command = [find_program("slirp4netns"), "--configure", "--mtu=65520"]
        command += ["--disable-host-loopback", f"--ready-fd={ready_write}", str(self.pid), "tap0"]
        with (
            locked(CACHE / "online.lock"),
            run_in_background(command, pass_fds=[ready_write], stdout=subprocess.DEVNULL),
        ):
            os.close(ready_write)
            assert os.read(ready_read, 1), "slirp4netns did not start"
            os.close(ready_read)
            yield

    def build(self, image, dockerfile, context, **arguments):
        flags = [f"--build-arg={name}={value}" for name, value in arguments.items()]
        with self.online():
            self.run_docker(
                "build", "--network=host", "-t", image, "-f", dockerfile, *flags, context
            )


def need_engine():
    need_all(PACKAGES)
    need_root("to start a Docker engine")


@contextmanager
def run_in_background(command, **options):
    with subprocess.Popen([*DIE_WITH_PARENT, *map(str, command)], **options) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def locked(path, kind=fcntl.LOCK_EX):
    with path.open("w") as lock:
        fcntl.flock(lock, kind)
        yield


@contextmanager
def start_engine(data):
    need_engine()
    dockerd = find_program("dockerd")
    data.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        stack.enter_context(locked(data.with_suffix(".lock")))
        directory = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="spar-engine-")))
        directory.chmod(0o711)
        command = ["unshare", "--net", "--mount", "sh", "-ec", ISOLATE_SCRIPT, "sh"]
        command += [dockerd, f"--host=unix://{directory}/socket", f"--data-root={data}"]
        command += [
            f"--exec-root={directory}/run",
            f"--pidfile={directory}/pid",
            f"--dns={RESOLVER}",
        ]
        command += [f"--config-file={directory}/daemon.json"]
        runsc = {"path": "runsc", "runtimeArgs": ["--network=none"]}
        (directory / "daemon.json").write_text(json.dumps({"runtimes": {"runsc": runsc}}))
        log = data.with_suffix(".log")
        with log.open("w") as output:
            daemon = stack.enter_context(run_in_background(command, stdout=output, stderr=output))

        def try_to_connect():
            assert daemon.poll() is None, log.read_text()
            with suppress(docker.errors.DockerException):
                return docker.DockerClient(f"unix://{directory}/socket", timeout=300)

        client = eventually(try_to_connect, what="the engine answers")
        stack.callback(client.close)
        yield PrivateEngine(directory / "socket", daemon.pid, client)


@contextmanager
def shared_engine():
    """Yield the engine that all test processes share, with the runtime image built."""
    need_engine()
    CACHE.mkdir(parents=True, exist_ok=True)
    with locked(USERS_LOCK, fcntl.LOCK_SH):
        with locked(CACHE / "preparing.lock"):
            engine = find_running_engine()
            if engine is None:
                command = [sys.executable, "-m", "tests.sandbox.docker_engine", "keep"]
                with (CACHE / "keeper.log").open("w+") as log:
                    quiet = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
                    keeper = subprocess.Popen(command, cwd=ROOT, start_new_session=True, **quiet)
                    eventually(lambda: find_running_engine() or keeper.poll() is not None, 200)
                    engine = find_running_engine()
                    assert engine, Path(log.name).read_text()
            ensure_runtime_image(engine)
        yield engine


def find_running_engine():
    with suppress(FileNotFoundError, ValueError, docker.errors.DockerException):
        socket, pid = json.loads(ADDRESS_FILE.read_text())
        return PrivateEngine(
            Path(socket), pid, docker.DockerClient(f"unix://{socket}", timeout=300)
        )


def run_keeper():
    """Keep the engine running until no test process holds USERS_LOCK."""
    with start_engine(CACHE / "docker") as engine:
        ADDRESS_FILE.write_text(json.dumps([str(engine.socket), engine.pid]))
        with locked(USERS_LOCK):
            ADDRESS_FILE.unlink()


def ensure_base_image(engine):
    if engine.has_image(BASE_IMAGE):
        return
    with tempfile.TemporaryDirectory(dir=CACHE) as root:
        Path(root).chmod(0o755)
        debootstrap = [find_program("debootstrap"), "--variant=minbase", "bookworm", root]
        subprocess.run(["unshare", "--mount", *debootstrap], check=True)
        pack = ["tar", "-C", root, "--exclude=*.deb", "--exclude=./usr/share/locale", "-c", "."]
        with subprocess.Popen(pack, stdout=subprocess.PIPE) as tar:
            engine.run_docker("import", "-", BASE_IMAGE, stdin=tar.stdout)


def ensure_runtime_image(engine):
    if not engine.has_image(RUNTIME_IMAGE):
        ensure_base_image(engine)
        engine.build(RUNTIME_IMAGE, DOCKERFILE, DOCKERFILE.parent, BASE_IMAGE=BASE_IMAGE)


if __name__ == "__main__":
    if sys.argv[1:] == ["keep"]:
        run_keeper()
    else:
        with shared_engine():
            print(f"{RUNTIME_IMAGE} is ready.")
