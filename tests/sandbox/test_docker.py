"""Behaviour that only the Docker sandbox has."""

import os
import site

import pytest
from docker import APIClient

from matches.packages import STARTERS, build, load, program, toolchains
from matches.packages.languages import LANGUAGES
from sandbox import Limits, Program, SandboxError, open_sandbox
from tests.sandbox.docker_engine import RUNTIME_IMAGE
from tests.sandbox.programs import (
    ask,
    build_with_command,
    make_bot,
    play_one_round,
    python_program,
    receive_line,
)
from tests.support import ROOT, eventually, find_program

pytestmark = [pytest.mark.docker, pytest.mark.usefixtures("engine")]

WORKER_SCRIPT = """
import pathlib, sys, time
from sandbox import Limits, Program, open_sandbox

folder = pathlib.Path("/var/tmp/only-in-the-worker")
folder.mkdir()
(folder / "words").write_text("from the worker\\n")
program = Program(["sh", "-c", "cat words; sleep 120"], {"/bot": folder})
process = open_sandbox("docker").start(program, Limits())
print(process.receive(time.monotonic() + 90).decode(), process.usage().cpu > 0, flush=True)
time.sleep(120)
"""


@pytest.fixture(scope="module")
def docker(engine):
    with open_sandbox("docker") as sandbox:
        yield sandbox


def test_the_image_has_every_language(docker):
    assert toolchains(docker).keys() == LANGUAGES.keys()


@pytest.mark.parametrize("language", STARTERS)
def test_each_starter_builds_and_plays_in_the_image(docker, language, tmp_path):
    source = load(str(ROOT / "bots" / "starters" / language), tmp_path / "source")
    built = build(source.folder, tmp_path / "built", docker, seconds=600)
    assert built.ok, built.log
    faults, log = play_one_round(docker, program(tmp_path / "built", tmp_path / "cache"))
    assert faults == [], log


def test_a_worker_can_run_in_a_container_and_its_orphans_are_removed(engine):
    def list_bots():
        found = engine.client.api.containers(all=True, filters={"label": "spar.home"})
        return [bot for bot in found if worker.id in bot["Labels"]["spar.home"]]

    worker = engine.client.containers.run(
        RUNTIME_IMAGE,
        ["python3", "-c", WORKER_SCRIPT],
        detach=True,
        network_mode="none",
        environment={"PYTHONPATH": "/spar:/packages", "SPAR_DOCKER_IMAGE": RUNTIME_IMAGE},
        volumes=[
            f"{ROOT}:/spar:ro",
            f"{site.getsitepackages()[0]}:/packages:ro",
            f"{engine.socket}:/var/run/docker.sock",
        ],
    )
    try:
        assert eventually(worker.logs) == b"from the worker True\n"
        open_sandbox("docker").close()
        assert len(list_bots()) == 1
    finally:
        worker.remove(force=True)
    open_sandbox("docker").close()
    # Wait, because another test's sandbox may have started to remove it first.
    eventually(lambda: list_bots() == [], 20)


@pytest.mark.skipif(not find_program("runsc"), reason="needs the package runsc")
def test_gvisor_is_one_setting(monkeypatch, tmp_path):
    monkeypatch.setenv("SPAR_DOCKER_RUNTIME", "runsc")
    with open_sandbox("docker") as sandbox:
        faults, log = play_one_round(
            sandbox, make_bot("print(os.uname().release, file=sys.stderr)")
        )
        assert faults == []
        assert log.strip() not in ("", os.uname().release)
        assert build_with_command(sandbox, ["sh", "-c", "touch made"], tmp_path).ok


def test_a_container_has_a_network_namespace_of_its_own(docker, engine):
    inside = docker.run(Program(["stat", "-L", "-c%i", "/proc/self/ns/net"]), Limits(), 90)
    outside = [os.stat(f"/proc/{pid}/ns/net").st_ino for pid in ("self", engine.pid)]  # noqa: PTH116
    assert int(inside.log) not in outside


def test_a_volume_that_was_pruned_is_made_again(docker, engine, tmp_path):
    (tmp_path / "words").write_text("here")
    reader = Program(["cat", "words"], {"/bot": tmp_path})
    with docker.start(reader, Limits()) as process:
        [mount] = engine.client.api.inspect_container(process._container_id)["Mounts"]
    engine.client.api.remove_volume(mount["Name"])
    assert docker.run(reader, Limits(), 90).log == "here"


@pytest.mark.parametrize(
    ("setting", "value", "hint"),
    [
        ("SPAR_DOCKER_IMAGE", "spar-absent", "docker build -t spar-absent"),
        ("SPAR_DOCKER_RUNTIME", "absent", "SPAR_DOCKER_RUNTIME"),
        ("DOCKER_HOST", "unix://{folder}/absent", "Start Docker"),
        ("DOCKER_HOST", "tcp://127.0.0.1:0", "an engine on this machine"),
    ],
)
def test_a_wrong_setting_is_an_error_with_a_hint(setting, value, hint, monkeypatch, tmp_path):
    monkeypatch.setenv(setting, value.format(folder=tmp_path))
    with pytest.raises(SandboxError, match=hint):
        open_sandbox("docker")


@pytest.mark.parametrize("command", [["stop"], ["kill"], ["rm", "--force"]])
def test_a_container_that_the_operator_ends_is_not_the_bots_fault(docker, engine, command):
    with docker.start(python_program("print(input(), flush=True); input()"), Limits()) as process:
        ask(process)
        engine.run_docker(*command, process._container_id)
        with pytest.raises(SandboxError):
            receive_line(process)


def test_the_error_for_an_engine_from_the_snap_says_to_replace_it(monkeypatch):
    read_info = APIClient.info
    snap = {"DockerRootDir": "/var/snap/docker/common/var-lib-docker"}
    monkeypatch.setattr(APIClient, "info", lambda api: read_info(api) | snap)
    monkeypatch.setenv("SPAR_DOCKER_RUNTIME", "one-that-cannot-start")
    with pytest.raises(SandboxError, match="Remove the snap"):
        open_sandbox("docker")
