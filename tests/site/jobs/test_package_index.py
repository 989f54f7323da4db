"""The site as its workers' package index."""

import base64
import re

import pytest

from arena.jobs import package_index, workers
from tests.packages.dependencies.index import Index

pytestmark = pytest.mark.django_db
PAGE = "/api/v1/worker/packages/tiny/"


@pytest.fixture
def index(tmp_path, settings):
    with Index(tmp_path / "wheels") as index:
        index.wheel = index.add("tiny", "1.0+cpu")
        index.password = "s3cret"
        settings.SPAR_PYTHON_INDEX = index.url.replace("://", "://arena:s3cret@")
        yield index


@pytest.fixture
def get(client):
    credentials = base64.b64encode(f"worker:{workers.issue_token('attic')}".encode()).decode()
    return lambda url: client.get(url, headers={"Authorization": f"Basic {credentials}"})


def find_link(page):
    return PAGE + re.search(r'"\./([^"#]+)', page.text)[1]


@pytest.mark.parametrize("kind", ["json", "html", "directory"])
def test_a_worker_gets_a_wheel_but_not_the_indexs_password(index, get, settings, kind):
    index.speaks_json = kind == "json"
    if kind == "directory":
        settings.SPAR_PYTHON_INDEX = index.folder
    link = find_link(get(PAGE))
    assert "s3cret" not in package_index._get_signer().unsign_object(link.split("/")[-2])
    assert b"".join(get(link).streaming_content) == index.wheel.read_bytes()
    assert get(PAGE.replace("tiny", "other")).status_code == 404


def test_only_workers_get_files_and_only_those_that_the_index_named(index, get, client):
    link = find_link(get(PAGE))
    index.requests.clear()
    assert client.get(PAGE).status_code == client.get(link).status_code == 401
    assert get(link.replace(":", "x:")).status_code == 404
    assert index.requests == []


@pytest.mark.parametrize("status", [401, 403, 429, 500])
def test_an_error_of_the_index_is_an_outage_and_frees_its_connection(index, get, status):
    index.outage = status
    assert [get(PAGE).status_code for _ in range(4)] == [503] * 4
    index.outage = None
    assert get(PAGE).status_code == 200
