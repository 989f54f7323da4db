import os
from pathlib import Path

import pytest

from sandbox import open_sandbox
from tests.sandbox.docker_engine import RUNTIME_IMAGE, shared_engine
from tests.sandbox_needs import need_bubblewrap


def pytest_collection_modifyitems(items):
    """Whichever test first needs the engine may have to wait for its image to be built."""
    for item in items:
        if item.path.parent == Path(__file__).parent:
            item.add_marker(pytest.mark.timeout(900))


@pytest.fixture(scope="package")
def engine():
    with shared_engine() as engine, pytest.MonkeyPatch.context() as patch:
        patch.setenv("DOCKER_HOST", engine.url)
        patch.setenv("SPAR_DOCKER_IMAGE", RUNTIME_IMAGE)
        yield engine


def prepare_for(name, request):
    if name == "bubblewrap":
        need_bubblewrap()
    # An ordinary user cannot start an engine, and is lent one by test_ordinary_user.py.
    if name == "docker" and "SPAR_TEST_ENGINE_LENT" not in os.environ:
        request.getfixturevalue("engine")
    return name


@pytest.fixture(scope="module", params=["bubblewrap", "docker"])
def sandbox(request):
    with open_sandbox(prepare_for(request.param, request)) as sandbox:
        yield sandbox


@pytest.fixture(scope="module", params=["bubblewrap", "docker", "none"])
def any_sandbox(request):
    with open_sandbox(prepare_for(request.param, request)) as sandbox:
        yield sandbox
