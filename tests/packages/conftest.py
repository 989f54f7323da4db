import io
import itertools

import pytest

from matches import packages
from sandbox import Limits, open_sandbox
from tests.packages.archives import make_zip
from tests.sandbox_needs import need_bubblewrap


@pytest.fixture(scope="package")
def sandbox():
    need_bubblewrap()
    with open_sandbox("bubblewrap") as opened:
        yield opened


@pytest.fixture
def new_path(tmp_path):
    """A function that returns an unused path."""
    numbers = itertools.count()
    return lambda: tmp_path / str(next(numbers))


@pytest.fixture
def unpack(new_path):
    """A function that unpacks an upload, given as bytes or as the files to zip."""

    def unpack(upload, name="upload"):
        data = make_zip(upload) if isinstance(upload, dict) else upload
        return packages.unpack(io.BytesIO(data), name, new_path())

    return unpack


@pytest.fixture
def get_refusal(unpack):
    def get_refusal(upload, name="upload"):
        with pytest.raises(packages.PackageError) as refused:
            unpack(upload, name)
        return str(refused.value)

    return get_refusal


@pytest.fixture
def build(unpack, new_path, sandbox):
    """A function that builds files, and returns the result and the built folder."""

    def build(files, **options):
        built = new_path()
        return packages.build(unpack(files).folder, built, sandbox, **options), built

    return build


@pytest.fixture
def run_built(sandbox, new_path):
    """A function that packs and extracts a built bot, as workers do, and returns its output."""

    def run_built(built):
        packages.pack(built, stored := io.BytesIO())
        packages.extract(stored, fetched := new_path())
        finished = sandbox.run(packages.program(fetched, new_path()), Limits(), seconds=60)
        assert finished.ok, finished.log
        return finished.log.strip()

    return run_built
