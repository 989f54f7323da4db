"""Runs docker-compose.yml on the tests' private Docker engine, without an image registry.

The first build of the images takes a few minutes. To build them in advance:

    python -m tests.deploy.compose_project
"""

import json
import shutil
import ssl
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from tests.sandbox.docker_engine import BASE_IMAGE, shared_engine
from tests.support import ROOT, SPAR, clean_environment, find_program

PROJECT_NAME = "spar-test"
# This port is in the private engine's network namespace, so it is not the machine's own port 8000.
SITE_URL = "http://127.0.0.1:8000"
BASE_IMAGE_WITH_CERTIFICATES = "spar-base:with-certificates"
SERVICES_IMAGE = "spar-postgres-and-redis"
FILE_THAT_NEEDS_2_24 = "services: {a: {image: a, env_file: [{path: a.env, required: false}]}}"
HERE = Path(__file__).parent
HTTP_GET = """
import sys
from urllib.request import ProxyHandler, build_opener
sys.stdout.buffer.write(build_opener(ProxyHandler({})).open(sys.argv[1], timeout=60).read())
"""


def need_compose():
    """Return the command that runs Compose, as a plugin or by itself, or skip the test."""
    for program, *arguments in (["docker", "compose"], ["docker-compose"]):
        if (path := find_program(program)) and _is_recent_enough([path, *arguments]):
            return [path, *arguments]
    return pytest.skip("needs the package docker-compose, 2.24 or later")


def _is_recent_enough(compose_command):
    """Try a feature of Compose 2.24, because some builds give their version only as "dev"."""
    with tempfile.TemporaryDirectory() as directory:
        Path(directory, "compose.yml").write_text(FILE_THAT_NEEDS_2_24)
        command = [*compose_command, "--file=compose.yml", "--project-name=probe", "config"]
        # Reading a file needs no engine.
        environment = clean_environment(DOCKER_HOST=f"unix://{directory}/no-engine")
        done = subprocess.run(command, cwd=directory, env=environment, capture_output=True)
        return done.returncode == 0


class ComposeProject:
    def __init__(self, engine, compose_command):
        self.engine = engine
        self._command = [*compose_command, f"--project-name={PROJECT_NAME}", "--env-file=/dev/null"]
        self._command += ["--file=docker-compose.yml", f"--file={HERE / 'override.yml'}"]
        self._environment = clean_environment(
            DOCKER_HOST=engine.url,
            DOCKER_BUILDKIT=0,
            SPAR_DOCKER_SOCKET=engine.socket,
            SPAR_WORKERS=1,
            # With the same base, the runtime image comes from the sandbox tests' cached layers.
            BASE_IMAGE=BASE_IMAGE,
            ARENA_BASE_IMAGE=BASE_IMAGE_WITH_CERTIFICATES,
            POSTGRES_IMAGE=SERVICES_IMAGE,
            REDIS_IMAGE=SERVICES_IMAGE,
        )

    def compose(self, *arguments, check=True):
        """Run a Compose command, and return its output."""
        return _run([*self._command, *arguments], check, cwd=ROOT, env=self._environment)

    def run_in(self, service, *command, check=True):
        return self.compose("exec", "-T", service, *command, check=check)

    def build_base_images(self):
        """Build the images that an operator would pull from a registry."""
        # pip in the image must trust the same certificates as this machine, which may use a mirror.
        with tempfile.TemporaryDirectory() as context:
            shutil.copy(ssl.get_default_verify_paths().cafile, Path(context, "trusted.pem"))
            dockerfile = Path(context, "Dockerfile")
            dockerfile.write_text(
                f"FROM {BASE_IMAGE}\nCOPY trusted.pem /\nENV PIP_CERT=/trusted.pem"
            )
            self.engine.build(BASE_IMAGE_WITH_CERTIFICATES, dockerfile, context)
        dockerfile = HERE / "postgres_and_redis.Dockerfile"
        self.engine.build(SERVICES_IMAGE, dockerfile, HERE, BASE_IMAGE=BASE_IMAGE)

    def up(self, *options):
        """Start every service, and wait until all are healthy."""
        # `--wait` fails for a service that exits, unless another service depends on it.
        services = ["site", "worker-api", "scheduler", "worker"]
        self.compose("up", "--detach", "--wait", *options, *services)

    def delete(self):
        self.compose("down", "--volumes", "--timeout=0")

    def inspect_containers(self):
        """Return `docker inspect` of each running container, with its service's name."""
        label = f"com.docker.compose.project={PROJECT_NAME}"
        containers = self.engine.client.containers.list(filters={"label": label})
        return [(each.labels["com.docker.compose.service"], each.attrs) for each in containers]

    def spar(self, *arguments, home, **options):
        """Run the `spar` command as a user who reaches the site through its published port."""
        environment = clean_environment(HOME=home, XDG_CONFIG_HOME=home)
        return self._run_on_engine_network(
            [*SPAR, *arguments], cwd=home, env=environment, **options
        )

    def get_json(self, path):
        command = [sys.executable, "-c", HTTP_GET, SITE_URL + path]
        return json.loads(self._run_on_engine_network(command))

    def _run_on_engine_network(self, command, **options):
        return _run(["nsenter", f"--net=/proc/{self.engine.pid}/ns/net", *command], **options)


def _run(command, check=True, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0 or not check, done.stdout + done.stderr
    return done.stdout


if __name__ == "__main__":
    compose_command = need_compose()
    with shared_engine() as engine:
        project = ComposeProject(engine, compose_command)
        project.build_base_images()
        with engine.online():
            project.compose("build")
    print("The images for Compose are ready.")
