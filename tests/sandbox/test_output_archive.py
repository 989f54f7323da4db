"""A build can forge the archive of its own output, so nothing in the archive is trusted."""

import io
import tarfile
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sandbox.common.output_archive import MAX_MEMBERS, InvalidOutput, extract_output


def make_archive(*members, format=tarfile.GNU_FORMAT):
    """Return a tar file. Each member is a name, or a name and a dict of other header fields."""
    file = io.BytesIO()
    with tarfile.open(fileobj=file, mode="w", format=format) as tar:
        for name, fields in (
            member if isinstance(member, tuple) else (member, {}) for member in members
        ):
            info = tarfile.TarInfo(name)
            for field, value in fields.items():
                setattr(info, field, value)
            tar.addfile(info, io.BytesIO(bytes(info.size)))
    return file


def extract(file, destination):
    warnings = []
    extract_output(file, destination, 1000, warnings.append)
    return sorted(str(path.relative_to(destination)) for path in destination.rglob("*")), warnings


def link(kind, target):
    return {"type": kind, "linkname": str(target)}


@pytest.mark.parametrize(
    ("members", "reason"),
    [
        (["../escaped"], "not allowed"),
        (["a/../../escaped"], "not allowed"),
        (["a/" * 65 + "deep"], "not allowed"),
        (["a", "a/b"], "name cannot be used"),
        (["a/b", "a"], "name cannot be used"),
        (["."], "name cannot be used"),
        (["x" * 300], "name cannot be used"),
        (["x" * 9000], "damaged"),
        ([("big", {"size": 1001})], "larger than"),
        ([("a", {"size": 600}), ("b", link(tarfile.LNKTYPE, "a"))], "larger than"),
        ([("holes", {"type": tarfile.GNUTYPE_SPARSE})], "damaged"),
        ([(".", {"type": tarfile.DIRTYPE})] * (MAX_MEMBERS + 2), "more than 20,000"),
    ],
)
def test_an_invalid_or_oversized_archive_is_refused(members, reason, tmp_path):
    with pytest.raises(InvalidOutput, match=reason):
        extract(make_archive(*members), tmp_path / "out")
    assert [path.name for path in tmp_path.iterdir()] == ["out"]


def test_an_absolute_path_is_refused(tmp_path):
    with pytest.raises(InvalidOutput, match="not allowed"):
        extract(make_archive(str(tmp_path / "escaped")), tmp_path / "out")
    assert not (tmp_path / "escaped").exists()


def test_nothing_is_read_or_written_through_a_link(tmp_path):
    (tmp_path / "secret").write_text("the worker's")
    hostile = make_archive(
        ("link", link(tarfile.SYMTYPE, tmp_path)),
        "link/secret",
        ("copy", link(tarfile.LNKTYPE, tmp_path / "secret")),
        ("disk", {"type": tarfile.BLKTYPE}),
    )
    names, warnings = extract(hostile, tmp_path / "out")
    assert (names, len(warnings)) == (["link", "link/secret"], 3)
    assert (tmp_path / "secret").read_text() == "the worker's"


@pytest.mark.parametrize("format", [tarfile.GNU_FORMAT, tarfile.PAX_FORMAT])
def test_long_non_ascii_names_are_extracted_from_both_tar_formats(format, tmp_path):
    name = "kløver" * 30
    assert extract(make_archive(name, format=format), tmp_path) == ([name], [])


@given(
    st.lists(st.tuples(st.integers(0, 2047), st.integers(0, 255)), max_size=6), st.integers(0, 3000)
)
def test_a_damaged_archive_is_either_extracted_or_refused(tmp_path_factory, changes, length):
    data = bytearray(
        make_archive("ø" * 80, ("b", {"size": 9}), format=tarfile.PAX_FORMAT).getvalue()
    )
    for index, value in changes:
        data[index] = value
    directory = tmp_path_factory.mktemp("damaged")
    with suppress(InvalidOutput):
        extract(io.BytesIO(data[:length]), directory / "out")
    assert [path.name for path in directory.iterdir()] == ["out"]
