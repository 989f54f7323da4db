"""The wheel that the site serves. tests/system installs it."""

import hashlib
import io
import zipfile
from email import message_from_bytes
from importlib import metadata
from pathlib import Path

import pytest
from hatchling.builders.wheel import WheelBuilder
from packaging.requirements import Requirement
from packaging.utils import parse_wheel_filename

from arena.pages import package_files, tools_wheel
from tests.support import ROOT

pytestmark = pytest.mark.django_db


def get_names(requirements, extra):
    parsed = map(Requirement, requirements)
    return {
        each.name for each in parsed if not each.marker or each.marker.evaluate({"extra": extra})
    }


def test_the_requirements_name_a_wheel_without_the_sites_libraries(client):
    response = client.get("/tools/requirements.txt")
    assert "no-cache" in response["Cache-Control"]
    url, _, sha256 = response.text.strip().partition("#sha256=")
    content = client.get(url).content
    assert hashlib.sha256(content).hexdigest() == sha256
    name, version, *_ = parse_wheel_filename(url.rpartition("/")[2])
    assert (name, version.public) == ("spar-arena", metadata.version("spar-arena"))
    wheel = zipfile.ZipFile(io.BytesIO(content))
    headers = message_from_bytes(wheel.read(f"spar_arena-{version}.dist-info/METADATA"))
    required = headers.get_all("Requires-Dist")
    assert get_names(required, "") == tools_wheel.TOOL_DEPENDENCIES
    assert get_names(required, "server") == get_names(metadata.requires("spar-arena"), "")


def test_an_earlier_wheel_is_not_found(client):
    assert client.get("/tools/spar_arena-0.0.1-py3-none-any.whl").status_code == 404


def test_it_has_the_files_of_the_full_package():
    full = {file.distribution_path for file in WheelBuilder(str(ROOT)).recurse_included_files()}
    assert set(package_files.list_package_files()) == full


@pytest.mark.parametrize(
    "name", ["arena/spar.env", "arena/db.sqlite3", "spar/secret-key", "bots/solution/bot.py"]
)
def test_what_an_operator_left_in_the_checkout_stays_out(name):
    assert not package_files._is_part_of_spar(name)


def test_the_bytes_depend_only_on_the_files_and_any_change_gives_a_new_version(
    monkeypatch, tmp_path
):
    file = Path(tmp_path, "cli.py")
    monkeypatch.setattr(tools_wheel, "list_package_files", lambda: {"spar/cli.py": file})

    def build(text):
        file.write_text(text)
        return tools_wheel.get_tools_wheel.__wrapped__()

    first = build("one")
    assert build("two").filename != first.filename
    monkeypatch.setattr("time.time", lambda: 2e9)
    assert build("one") == first
