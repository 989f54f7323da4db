"""On a machine that lacks an optional package, its tests are skipped, and the skip names it.

Each test here runs a sample of the others in a mount namespace where some files are masked.
"""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from xml.etree import ElementTree

import pytest

from tests.sandbox_needs import need_bubblewrap
from tests.support import ROOT, clean_environment, find_program

STARTER = "tests/packages/test_starters.py::test_a_starter_passes_the_check_with_every_option_on"
BUILDING = "tests/packages/test_builds.py::"
DOCKER = "tests/sandbox/test_docker.py::"
SERVICE = (
    "tests/test_services.py::test_a_private_service_answers_until_it_stops_and_leaves_no_files"
)

# Each row has a program, its package, and a test that needs it.
TOOLCHAINS = [
    ("node", "nodejs", f"{STARTER}[javascript]"),
    ("gcc", "gcc", f"{STARTER}[c]"),
    ("g++", "g++", f"{STARTER}[cpp]"),
    ("javac", "default-jdk-headless", f"{STARTER}[java]"),
    ("go", "golang-go", f"{STARTER}[go]"),
    ("rustc", "rustc", f"{STARTER}[rust]"),
    ("gcc", "gcc", f"{BUILDING}test_c_is_built_from_all_files_except_other_programs"),
    ("go", "golang-go", f"{BUILDING}test_go_may_have_packages_of_its_own"),
    (
        "make",
        "make",
        f"{BUILDING}test_a_bot_may_bring_its_own_scripts_with_crlf_and_no_executable_bit",
    ),
    (
        "perl",
        "perl",
        "tests/cli/test_check.py::test_the_docs_example_of_adding_a_language_works",
    ),
]
TOOLS_AND_SERVICES = [
    ("initdb", "postgresql", f"{SERVICE}[Postgres]"),
    ("redis-server", "redis-server", f"{SERVICE}[Redis]"),
    ("chromium", "chromium", "tests/viewer/test_controls.py"),
    ("chromium-headless-shell", "chromium", "tests/viewer/test_controls.py"),
    ("curl", "curl", "tests/site/accounts/test_api_docs.py"),
    ("ip", "iproute2", "tests/system/test_remote_worker.py"),
    ("dockerd", "docker.io", f"{DOCKER}test_the_image_has_every_language"),
    ("debootstrap", "debootstrap", f"{DOCKER}test_the_image_has_every_language"),
    ("slirp4netns", "slirp4netns", f"{DOCKER}test_the_image_has_every_language"),
    ("iptables", "iptables", f"{DOCKER}test_the_image_has_every_language"),
    ("runsc", "runsc", f"{DOCKER}test_gvisor_is_one_setting"),
]
NEED_BUBBLEWRAP = [
    f"{STARTER}[python]",
    "tests/cli/test_duel.py",
    "tests/matches/test_faults.py::test_the_start_is_outside_the_bank",
    "tests/sandbox/test_bubblewrap.py",
    "tests/system/test_storm.py",
]


@pytest.fixture(autouse=True)
def can_mask_files():
    need_bubblewrap()


def copies_of(*programs):
    """Every place where the tests or a sandbox could find these programs."""
    folders = [*os.get_exec_path(), "/usr/local/bin", "/usr/bin", "/bin", "/usr/sbin", "/sbin"]
    folders += Path("/usr/lib/postgresql").glob("*/bin")
    return [Path(folder, program) for folder in folders for program in programs]


def run_without(paths, *arguments, **variables):
    """Run Python where each of these files and folders is empty."""
    command = [find_program("bwrap"), "--dev-bind", "/", "/", "--die-with-parent"]
    for path in sorted({path.resolve() for path in paths if path.exists()}):
        command += ["--tmpfs", path] if path.is_dir() else ["--ro-bind", os.devnull, path]
    # CI's --no-skips would turn the skips that we expect into failures.
    environment = clean_environment(**{"PYTEST_ADDOPTS": "", **variables})
    command += [sys.executable, *arguments]
    return subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)


@pytest.fixture
def expect_skips(tmp_path):
    def expect_skips(expected, hidden, **variables):
        """`expected` has pairs of a package and a test, or a whole file, that must ask for it."""
        report = tmp_path / "report.xml"
        options = ["-q", "-p", "no:cacheprovider", f"--junitxml={report}"]
        tests = dict.fromkeys(test for _, test in expected)
        done = run_without(hidden, "-m", "pytest", *options, *tests, **variables)
        assert done.returncode == 0, done.stdout + done.stderr
        reasons = {}
        for case in ElementTree.parse(report).iter("testcase"):
            name = f"{case.get('classname').replace('.', '/')}.py::{case.get('name')}"
            assert case.find("skipped") is not None, f"{name} ran"
            reasons[name] = case.find("skipped").get("message")
        for package, test in expected:
            its_reasons = {reason for name, reason in reasons.items() if name.startswith(test)}
            assert its_reasons, f"{test} was not collected"
            for reason in its_reasons:
                assert reason.startswith("needs the package"), reason
                assert package in re.split(",? ", reason), f"{test}: {reason}"

    return expect_skips


def write_failing_programs(folder, *programs):
    folder.mkdir()
    folder.chmod(0o755)
    for program in programs:
        (folder / program).write_text("#!/bin/sh\nexit 1\n")
        (folder / program).chmod(0o755)
    return folder


def test_each_missing_toolchain_tool_and_service_is_named(expect_skips):
    rows = TOOLCHAINS + TOOLS_AND_SERVICES
    hidden = copies_of(*(program for program, _, _ in rows))
    for libraries in ("/usr/lib", "/usr/lib64", "/usr/local/lib"):
        hidden += Path(libraries).glob("python3*/*-packages/numpy")
    expected = [(package, test) for _, package, test in rows]
    expect_skips([*expected, ("python3-numpy", f"{BUILDING}test_a_python_bot_has_numpy")], hidden)


@pytest.mark.slow
def test_a_toolchain_on_the_path_that_the_sandbox_cannot_see_is_named(expect_skips, tmp_path):
    """That is how rustup, nvm and SDKMAN install its_reasons."""
    programs = {program for program, _, _ in TOOLCHAINS}
    home = write_failing_programs(tmp_path / "bin", *programs)
    expected = [(package, test) for _, package, test in TOOLCHAINS]
    expect_skips(expected, copies_of(*programs), PATH=f"{home}:{os.environ['PATH']}")


@pytest.mark.slow
def test_a_missing_bubblewrap_is_named(expect_skips):
    expect_skips([("bubblewrap", test) for test in NEED_BUBBLEWRAP], copies_of("bwrap"))


@pytest.mark.slow
def test_a_bubblewrap_that_cannot_start_is_named(expect_skips, tmp_path):
    folder = write_failing_programs(tmp_path / "bin", "bwrap")
    expect_skips([("bubblewrap", NEED_BUBBLEWRAP[0])], [], PATH=f"{folder}:{os.environ['PATH']}")


@pytest.mark.slow
def test_a_missing_libseccomp_is_named(expect_skips):
    libraries = [
        *Path("/usr").glob("lib*/libseccomp.so*"),
        *Path("/usr/lib").glob("*/libseccomp.so*"),
    ]
    expect_skips([("libseccomp2", NEED_BUBBLEWRAP[0])], libraries)


@pytest.mark.slow
def test_a_sandbox_without_a_working_python_is_named(expect_skips):
    """The system's Python may be the one that runs the tests, so it is shadowed and not masked."""
    with tempfile.TemporaryDirectory(dir="/var/tmp") as toolchain:
        Path(toolchain).chmod(0o755)
        write_failing_programs(Path(toolchain, "bin"), "python3")
        expect_skips([("python3", NEED_BUBBLEWRAP[1])], [], SPAR_SANDBOX_TOOLCHAINS=toolchain)


@pytest.mark.parametrize(("options", "status"), [("", 0), ("--no-skips", 1)])
def test_the_run_on_postgresql_names_its_package(options, status):
    command = ["-m", "tests.on_postgres", "tests/site"]
    done = run_without(copies_of("initdb"), *command, PYTEST_ADDOPTS=options)
    assert done.returncode == status, done.stderr
    assert "skipped: needs the package postgresql" in done.stdout
