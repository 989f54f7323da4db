"""A build can write the archive that carries its output itself, so nothing in it is trusted."""

import io
import tarfile
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sandbox.common.output_archive import ENTRIES, BadOutput, take_out


def archive(*entries, format=tarfile.GNU_FORMAT):
    """Each entry is a name, and perhaps a dict of the header's other fields."""
    file = io.BytesIO()
    with tarfile.open(fileobj=file, mode="w", format=format) as tar:
        for name, fields in (
            entry if isinstance(entry, tuple) else (entry, {}) for entry in entries
        ):
            info = tarfile.TarInfo(name)
            for field, value in fields.items():
                setattr(info, field, value)
            tar.addfile(info, io.BytesIO(bytes(info.size)))
    return file


def taken(file, into):
    notes = []
    take_out(file, into, 1000, notes.append)
    return sorted(str(path.relative_to(into)) for path in into.rglob("*")), notes


def link(kind, target):
    return {"type": kind, "linkname": str(target)}


@pytest.mark.parametrize(
    ("entries", "reason"),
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
        ([(".", {"type": tarfile.DIRTYPE})] * (ENTRIES + 2), "more than 20,000"),
    ],
)
def test_an_archive_that_no_folder_could_give_is_refused(entries, reason, tmp_path):
    with pytest.raises(BadOutput, match=reason):
        taken(archive(*entries), tmp_path / "out")
    assert [path.name for path in tmp_path.iterdir()] == ["out"]


def test_an_absolute_path_is_refused(tmp_path):
    with pytest.raises(BadOutput, match="not allowed"):
        taken(archive(str(tmp_path / "escaped")), tmp_path / "out")
    assert not (tmp_path / "escaped").exists()


def test_nothing_is_read_or_written_through_a_link(tmp_path):
    (tmp_path / "secret").write_text("the worker's")
    hostile = archive(
        ("door", link(tarfile.SYMTYPE, tmp_path)),
        "door/secret",
        ("copy", link(tarfile.LNKTYPE, tmp_path / "secret")),
        ("disk", {"type": tarfile.BLKTYPE}),
    )
    names, notes = taken(hostile, tmp_path / "out")
    assert (names, len(notes)) == (["door", "door/secret"], 3)
    assert (tmp_path / "secret").read_text() == "the worker's"


@pytest.mark.parametrize("format", [tarfile.GNU_FORMAT, tarfile.PAX_FORMAT])
def test_long_and_foreign_names_come_through_from_either_kind_of_tar(format, tmp_path):
    name = "kløver" * 30
    assert taken(archive(name, format=format), tmp_path) == ([name], [])


@given(
    st.lists(st.tuples(st.integers(0, 2047), st.integers(0, 255)), max_size=6), st.integers(0, 3000)
)
def test_a_damaged_archive_is_taken_or_refused_and_nothing_else(tmp_path_factory, changes, length):
    data = bytearray(archive("ø" * 80, ("b", {"size": 9}), format=tarfile.PAX_FORMAT).getvalue())
    for place, value in changes:
        data[place] = value
    folder = tmp_path_factory.mktemp("damaged")
    with suppress(BadOutput):
        taken(io.BytesIO(data[:length]), folder / "out")
    assert [path.name for path in folder.iterdir()] == ["out"]
