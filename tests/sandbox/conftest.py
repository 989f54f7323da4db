import os
from pathlib import Path

import pytest

from sandbox import open_sandbox
from tests.sandbox.docker_engine import RUNTIME_IMAGE, shared_engine
from tests.sandbox_needs import need_bubblewrap

DOCKER = pytest.param("docker", marks=pytest.mark.docker)


def pytest_collection_modifyitems(items):
    """Allow more time, because the first test that needs Docker may wait for an image build."""
    for item in items:
        if item.path.parent == Path(__file__).parent:
            item.add_marker(pytest.mark.timeout(900))


@pytest.fixture(scope="package")
def engine():
    with shared_engine() as engine, pytest.MonkeyPatch.context() as patch:
        patch.setenv("DOCKER_HOST", engine.url)
        patch.setenv("SPAR_DOCKER_IMAGE", RUNTIME_IMAGE)
        yield engine


def open_requested_sandbox(request):
    if request.param == "bubblewrap":
        need_bubblewrap()
    # An ordinary user cannot start an engine, so test_ordinary_user.py provides one.
    if request.param == "docker" and "SPAR_TEST_ENGINE_PROVIDED" not in os.environ:
        request.getfixturevalue("engine")
    return open_sandbox(request.param)


@pytest.fixture(scope="module", params=["bubblewrap", DOCKER])
def sandbox(request):
    """Each sandbox that has guards."""
    with open_requested_sandbox(request) as sandbox:
        yield sandbox


@pytest.fixture(scope="module", params=["bubblewrap", DOCKER, "none"])
def any_sandbox(request):
    with open_requested_sandbox(request) as sandbox:
        yield sandbox
