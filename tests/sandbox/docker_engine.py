"""A private Docker engine for tests, and its images, made without a registry.

The engine has its own socket, data folder and network namespace, so it touches no other engine.
Images stay in the user's cache folder, under a hash of their recipe. To make them ahead of time:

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
USERS, ADDRESS = CACHE / "users.lock", CACHE / "address.json"
BASE_IMAGE = "spar-base:bookworm"
RECIPE = ROOT / "sandbox" / "Dockerfile"
RUNTIME_IMAGE = f"spar-runtime:{hashlib.sha256(RECIPE.read_bytes()).hexdigest()[:12]}"
# slirp4netns answers here, and asks the host's own resolver.
RESOLVER = "10.0.2.3"
DIES_WITH_US = ["setpriv", "--pdeathsig", "TERM"]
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
}

# Hides the settings and sockets of any engine that the machine already has.
SET_APART = """
ip link set lo up
for folder in /etc/docker /run/docker /run/containerd /opt/containerd; do
    mkdir -p $folder && mount -t tmpfs none $folder
done
exec "$@"
"""


@dataclass
class Engine:
    socket: Path
    pid: int
    client: docker.DockerClient

    @property
    def url(self):
        return f"unix://{self.socket}"

    def has(self, image):
        return bool(self.client.images.list(image))

    def command(self, *arguments, **options):
        environment = os.environ | {"DOCKER_HOST": self.url, "DOCKER_BUILDKIT": "0"}
        command = [find_program("docker"), *map(str, arguments)]
        return subprocess.run(command, env=environment, check=True, **options)

    @contextmanager
    def online(self):
        """Let the engine's namespace reach the package mirrors."""
        ready, signal = os.pipe()
        command = [find_program("slirp4netns"), "--configure", "--mtu=65520"]
        command += ["--disable-host-loopback", f"--ready-fd={signal}", str(self.pid), "tap0"]
        with running(command, pass_fds=[signal], stdout=subprocess.DEVNULL):
            os.close(signal)
            assert os.read(ready, 1), "slirp4netns did not start"
            os.close(ready)
            yield

    def build(self, image, recipe, context, **arguments):
        flags = [f"--build-arg={name}={value}" for name, value in arguments.items()]
        with self.online():
            self.command("build", "--network=host", "-t", image, "-f", recipe, *flags, context)


def need_engine():
    need_all(PACKAGES)
    need_root("to start a Docker engine")


@contextmanager
def running(command, **options):
    with subprocess.Popen([*DIES_WITH_US, *map(str, command)], **options) as process:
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
def private_engine(data):
    need_engine()
    dockerd = find_program("dockerd")
    data.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        stack.enter_context(locked(data.with_suffix(".lock")))
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="spar-engine-")))
        folder.chmod(0o711)
        command = ["unshare", "--net", "--mount", "sh", "-ec", SET_APART, "sh"]
        command += [dockerd, f"--host=unix://{folder}/socket", f"--data-root={data}"]
        command += [f"--exec-root={folder}/run", f"--pidfile={folder}/pid", f"--dns={RESOLVER}"]
        command += [f"--config-file={folder}/daemon.json"]
        runsc = {"path": "runsc", "runtimeArgs": ["--network=none"]}
        (folder / "daemon.json").write_text(json.dumps({"runtimes": {"runsc": runsc}}))
        log = data.with_suffix(".log")
        with log.open("w") as output:
            daemon = stack.enter_context(running(command, stdout=output, stderr=output))

        def connected():
            assert daemon.poll() is None, log.read_text()
            with suppress(docker.errors.DockerException):
                return docker.DockerClient(f"unix://{folder}/socket", timeout=300)

        client = eventually(connected, what="the engine answers")
        stack.callback(client.close)
        yield Engine(folder / "socket", daemon.pid, client)


@contextmanager
def shared_engine():
    """The engine with the runtime image. Its keeper stops it when its last user has left."""
    need_engine()
    CACHE.mkdir(parents=True, exist_ok=True)
    with locked(USERS, fcntl.LOCK_SH):
        with locked(CACHE / "preparing.lock"):
            engine = running_engine()
            if engine is None:
                command = [sys.executable, "-m", "tests.sandbox.docker_engine", "keep"]
                with (CACHE / "keeper.log").open("w+") as log:
                    quiet = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
                    keeper = subprocess.Popen(command, cwd=ROOT, start_new_session=True, **quiet)
                    eventually(lambda: running_engine() or keeper.poll() is not None, 200)
                    engine = running_engine()
                    assert engine, Path(log.name).read_text()
            provide_runtime_image(engine)
        yield engine


def running_engine():
    with suppress(FileNotFoundError, ValueError, docker.errors.DockerException):
        socket, pid = json.loads(ADDRESS.read_text())
        return Engine(Path(socket), pid, docker.DockerClient(f"unix://{socket}", timeout=300))


def keep():
    with private_engine(CACHE / "docker") as engine:
        ADDRESS.write_text(json.dumps([str(engine.socket), engine.pid]))
        with locked(USERS):
            ADDRESS.unlink()


def provide_base_image(engine):
    if engine.has(BASE_IMAGE):
        return
    with tempfile.TemporaryDirectory(dir=CACHE) as root:
        Path(root).chmod(0o755)
        debootstrap = [find_program("debootstrap"), "--variant=minbase", "bookworm", root]
        subprocess.run(["unshare", "--mount", *debootstrap], check=True)
        pack = ["tar", "-C", root, "--exclude=*.deb", "--exclude=./usr/share/locale", "-c", "."]
        with subprocess.Popen(pack, stdout=subprocess.PIPE) as tar:
            engine.command("import", "-", BASE_IMAGE, stdin=tar.stdout)


def provide_runtime_image(engine):
    if not engine.has(RUNTIME_IMAGE):
        provide_base_image(engine)
        engine.build(RUNTIME_IMAGE, RECIPE, RECIPE.parent, BASE_IMAGE=BASE_IMAGE)


if __name__ == "__main__":
    if sys.argv[1:] == ["keep"]:
        keep()
    else:
        with shared_engine():
            print(f"{RUNTIME_IMAGE} is ready.")
