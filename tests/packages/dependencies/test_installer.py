"""Real uv, a real sandbox, and a package index on loopback."""

import io
import os
import random
import sys
import tarfile
import time

import pytest
from msgspec.structs import replace

from matches.packages.dependencies.cache import PackageCache
from matches.packages.dependencies.installer import Installer
from matches.packages.dependencies.lock import write_lock
from matches.packages.dependencies.mounting import mount_packages
from matches.packages.dependencies.report import describe_lock
from matches.packages.dependencies.requirements import read_requirements
from matches.packages.dependencies.settings import PackageSettings
from matches.packages.dependencies.target import Target
from matches.packages.dependencies.uv import IndexUnavailable, Uv, find_uv
from matches.packages.errors import BuildError
from sandbox import Limits, Program, open_sandbox
from tests.packages.dependencies.index import Index


@pytest.fixture
def index(tmp_path):
    with Index(tmp_path / "wheels") as index:
        index.add("base", "1.0")
        index.add("base", "2.0")
        index.add("model", requires=["base", "turbo; extra == 'fast'"])
        yield index


@pytest.fixture
def make_installer(tmp_path, sandbox, index):
    def make_installer(source=None, sandbox=sandbox, cache="cache", **settings):
        settings = PackageSettings(**{"allowed": None} | settings)
        return Installer(sandbox, PackageCache(tmp_path / cache), settings, source or index.url)

    return make_installer


@pytest.fixture
def install(tmp_path, make_installer):
    def install(text, **options):
        (tmp_path / "requirements.txt").write_text(text)
        return make_installer(**options).install_requirements(read_requirements(tmp_path, "python"))

    return install


@pytest.fixture
def run(tmp_path, sandbox):
    """Run Python code with a lock's packages, and return its output."""

    def run(lock, code, sandbox=sandbox):
        write_lock(lock, tmp_path)
        program = mount_packages(Program(["python3", "-c", code]), tmp_path, tmp_path / "cache")
        return sandbox.run(program, Limits(), 90).log.strip()

    return run


def test_packages_are_compiled_read_only_and_downloaded_once(install, run, index, tmp_path):
    old_mask = os.umask(0o077)
    try:
        lock = install("model")
    finally:
        os.umask(old_mask)
    assert (lock.pins, lock.warnings) == (("base==2.0", "model==1.0"), ())
    code = """import base, os
print(base.VERSION, os.path.exists(base.__cached__), os.access(base.__file__, os.W_OK))
print(os.environ["OMP_NUM_THREADS"], os.environ["ORT_INTRA_OP_NUM_THREADS"])"""
    assert run(lock, code) == "2.0 True False\n1 1"

    index.requests.clear()
    assert install("Model  # the same") == lock
    assert index.requests == []
    assert install("base").pins == ("base==2.0",)
    assert index.downloads == set()
    copies = list((tmp_path / "cache").glob("python/sets/*/base/__init__.py"))
    assert len(copies) == 2 and copies[0].samefile(copies[1])


def test_pip_freeze_keeps_the_versions_of_what_allowed_packages_need(install, index):
    freeze = (
        "base==1.0\njupyter==1.1\nmodel==1.0\nspar-arena==0.1.0\npywin32==1; os_name=='nt'\njson"
    )
    lock = install(freeze, allowed=("model",))
    assert (lock.pins, lock.refused) == (("base==1.0", "model==1.0"), ("jupyter",))
    assert lock.warnings == ("json is part of Python, so it need not be installed.",)
    assert not [path for path in index.requests if "jupyter" in path or "spar" in path]


@pytest.mark.slow
def test_extras_are_installed_and_constraints_hold(install, index, tmp_path):
    index.add("turbo")
    (tmp_path / "limits.txt").write_text("base<2\nunused==3")
    assert install("model[fast]\n-c limits.txt").pins == ("base==1.0", "model==1.0", "turbo==1.0")


def test_what_cannot_be_installed_is_named_and_the_rest_is_installed(install, index, tmp_path):
    index.add("windows", tag="py3-none-win_amd64")
    index.add("old", requires=["base<2"])
    index.add("orphan", requires=["lost"])
    lock = install("base>=2\nmodle\nwindows\nold\nmodel==7\norphan")
    assert lock.pins == ("base==2.0",)
    causes = [
        "'modle' was not installed: the package index has no such package",
        "'windows' was not installed: it, or a package that it needs, has no wheel for Python 3",
        "'old' was not installed: it conflicts with",
        "The newest that has one is model==1.0.",
        "'orphan' was not installed: it needs 'lost'",
    ]
    assert len(lock.warnings) == len(causes)
    for cause, warning in zip(causes, lock.warnings, strict=True):
        assert cause in warning


def test_a_misspelt_name_gets_a_suggestion(install):
    lock = install("scikit-lean\nnumpyy\nrequests", allowed=("numpy",))
    assert describe_lock(lock).splitlines()[1:] == [
        "Warning: Not on the list of allowed packages, and so not installed: "
        "'scikit-lean', 'numpyy', 'requests'.",
        "Warning: Is 'scikit-lean' a misspelling of scikit-learn?",
        "Warning: Is 'numpyy' a misspelling of numpy?",
    ]


def test_no_code_of_a_package_runs_outside_the_sandbox(install, run, index, tmp_path):
    marker = tmp_path / "ran"
    code = (
        f"import os; os.environ['RAN'] = '1'; os.path.isdir('{tmp_path}') and open('{marker}', 'w')"
    )
    with tarfile.open(index.folder / "source-1.0.tar.gz", "w:gz") as archive:
        member = tarfile.TarInfo("source-1.0/setup.py")
        member.size = len(code)
        archive.addfile(member, io.BytesIO(code.encode()))
    index.add("eager", files={"eager.pth": code, "py_compile.py": code})
    lock = install("source\neager")
    assert "never built from source" in lock.warnings[0]
    assert index.downloads == {"eager-1.0-py3-none-any.whl"}
    assert run(lock, "import os; print(os.environ['RAN'])") == "1"
    assert not marker.exists()


@pytest.mark.slow
def test_the_size_cap_refuses_before_a_download_if_it_can(install, index):
    index.add("large", files={"large/data": random.Random(1).randbytes(2 << 20)})
    index.add("swelling", files={"swelling/data": bytes(2 << 20)})
    lock = install("large\nswelling\nmodel", max_mb=1)
    assert lock.pins == ("base==2.0", "model==1.0")
    assert lock.warnings == tuple(
        f"'{name}' was not installed: the bot's packages would take more than the 1 MiB allowed."
        for name in ("large", "swelling")
    )
    assert "large-1.0-py3-none-any.whl" not in index.downloads


@pytest.mark.slow
def test_a_broken_wheel_is_a_warning_and_not_an_outage(install, index):
    index.add("broken", files={"broken-1.0.data/nowhere/file": ""})
    lock = install("broken\nbase")
    assert lock.pins == ("base==2.0",)
    assert "the wheel of broken==1.0 cannot be unpacked" in lock.warnings[0]


def test_the_time_cap_is_a_warning(install, monkeypatch):
    monkeypatch.setattr("matches.packages.dependencies.uv.time", _FastClock())
    lock = install("model", seconds=100)
    assert lock.pins == () and "more than the 100 s allowed" in lock.warnings[0]


class _FastClock:
    now = 0

    def monotonic(self):
        self.now += 60
        return self.now


@pytest.mark.slow
@pytest.mark.parametrize("outage", [503, 429, 401, 403, "cut", "hang"])
def test_an_outage_is_told_from_a_missing_package(install, index, outage):
    index.outage = outage
    with pytest.raises(IndexUnavailable):
        install("model", seconds=9 if outage == "hang" else 300)
    index.outage = None
    assert install("model").pins == ("base==2.0", "model==1.0")


def test_a_directory_of_wheels_serves_as_the_index(install, index, tmp_path):
    lock = install("model\nmodle", source=index.folder)
    assert lock.pins == ("base==2.0", "model==1.0")
    assert "has no such package" in lock.warnings[0]
    with pytest.raises(IndexUnavailable, match="no directory"):
        install("other", source=tmp_path / "unmounted")


def test_nothing_is_asked_of_the_index_if_packages_are_turned_off(install, index):
    assert "turned off" in install("model", allowed=()).warnings[0]
    assert index.requests == []


def test_wheels_suit_the_sandboxs_python_and_not_ours(index, tmp_path):
    index.add(
        "native", "1.0", ["base; python_version < '3.11'"], "cp310-cp310-manylinux_2_17_aarch64"
    )
    index.add("native", "2.0", tag="cp310-cp310-manylinux_2_39_aarch64")
    index.add("native", "3.0", tag=f"cp3{sys.version_info.minor}-none-any")
    target = Target("3.10.12", "aarch64-manylinux_2_35")
    uv = Uv(find_uv(tmp_path, index.url), target, index.url, tmp_path, 300, 1, lambda: None)
    assert uv.resolve(["native"], (), ()) == ("base==2.0", "native==1.0")
    uv.install("native==1.0", tmp_path / "into", lambda _: None)
    assert (tmp_path / "into" / "native" / "__init__.py").read_text() == "VERSION = '1.0'\n"


@pytest.mark.slow
def test_pins_are_kept_when_a_newer_release_appears(install, make_installer, index, sandbox):
    lock = install("model")
    index.add("base", "3.0")
    elsewhere = replace(lock, target=Target("3.9.1", "aarch64-manylinux_2_17"))
    assert make_installer(cache="other").install_pins(elsewhere) == lock
    with pytest.raises(BuildError, match="base==9"):
        make_installer().install_pins(replace(lock, pins=("base==9",)))


def test_an_unconfined_bot_gets_its_packages_too(install, run):
    with open_sandbox("none") as unconfined:
        lock = install("base<2", sandbox=unconfined)
        assert run(lock, "import base; print(base.VERSION)", unconfined) == "1.0"


@pytest.mark.slow
def test_only_what_has_not_been_used_for_long_is_evicted(install, tmp_path, index):
    unused, used = install("base==1.0"), install("model")
    cache = PackageCache(tmp_path / "cache")
    for entry in cache.directory.glob("*/*"):
        os.utime(entry, (time.time() - 31 * 24 * 3600,) * 2)
    cache.find_set(used)
    cache.prune()
    assert cache.find_set(used) and not cache.find_set(unused)
    assert len(list(cache.directory.glob("wheels/*"))) == 2
    assert install("base==1.0") == unused and cache.find_set(unused)


@pytest.mark.slow
def test_after_a_day_newer_releases_are_chosen_unless_the_index_is_down(install, index, tmp_path):
    install("base", source=index.folder)
    index.add("base", "3.0")
    assert install("base", source=index.folder).pins == ("base==2.0",)
    [pins] = tmp_path.glob("cache/python/pins/*")
    os.utime(pins, (time.time() - 25 * 3600,) * 2)
    assert install("base", source=tmp_path / "unmounted").pins == ("base==2.0",)
    assert install("base", source=index.folder).pins == ("base==3.0",)
