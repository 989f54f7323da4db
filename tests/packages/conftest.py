import io
import itertools

import pytest

from matches import packages
from sandbox import open_sandbox
from tests.packages.archives import make_zip
from tests.sandbox_needs import need_bubblewrap


@pytest.fixture(scope="package")
def sandbox():
    need_bubblewrap()
    with open_sandbox("bubblewrap") as opened:
        yield opened


@pytest.fixture
def fresh(tmp_path):
    """Gives a new path at each call."""
    numbers = itertools.count()
    return lambda: tmp_path / str(next(numbers))


@pytest.fixture
def unpack(fresh):
    """Takes an upload's bytes, or the files to zip."""

    def unpack(upload, name="upload"):
        data = make_zip(upload) if isinstance(upload, dict) else upload
        return packages.unpack(io.BytesIO(data), name, fresh())

    return unpack


@pytest.fixture
def refusal(unpack):
    def refusal(upload, name="upload"):
        with pytest.raises(packages.PackageError) as refused:
            unpack(upload, name)
        return str(refused.value)

    return refusal


@pytest.fixture
def build(unpack, fresh, sandbox):
    """The result of building these files, and the built folder."""

    def build(files, **options):
        built = fresh()
        return packages.build(unpack(files).folder, built, sandbox, **options), built

    return build
