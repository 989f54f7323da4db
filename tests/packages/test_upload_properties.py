import io
import tarfile
import tempfile
import zipfile
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from matches import packages
from tests.packages.archives import as_bytes, make_tar, make_zip, read_files
from tests.packages.invariants import unpack_and_check_invariants
from tests.support import SHORTEST_BOT

words = st.text("abcøå 1-", min_size=1, max_size=6)
folders = st.lists(words, max_size=3).map(lambda parts: "".join(f"{part}/" for part in parts))
data_files = st.dictionaries(
    st.builds("{}{}.bin".format, folders, words), st.binary(max_size=600), max_size=5
)
packers = st.sampled_from(
    [
        make_zip,
        make_tar,
        lambda files: make_zip(files, zipfile.ZIP_STORED),
        lambda files: make_tar(files, "w"),
        lambda files: make_tar(files, "w", tarfile.GNU_FORMAT),
    ]
)
awkward_parts = st.sampled_from(
    [
        *("..", ".", "", "a", "A", "C:", "-x", "\\", " ", ".git", "\u202e", "e\u0301", "\n"),
        *("bot.py", "BOT.PY", "main.py", "bot.py.txt", "Bot.java", "x.c", "bot.toml", "BOT.TOML"),
        *("src", "__main__.py", "a.ts", "a.jar", "a.go", "go.mod", "Makefile", "package.json"),
    ]
)
awkward_files = st.dictionaries(
    st.lists(awkward_parts, min_size=1, max_size=3).map("/".join).filter(bool),
    st.sampled_from(
        [
            SHORTEST_BOT,
            "from . import a",
            "",
            "\ufeff\r\r\n",
            "public class A { void main(",
            b"\xff\xfe",
        ]
    ),
    max_size=4,
)


@given(data_files, packers, folders, st.booleans(), st.sampled_from(["\n", "\r\n"]), words)
def test_any_packing_gives_back_the_same_files(data, pack, wrapper, backslashes, newline, name):
    files = data | {f"{name}.py": SHORTEST_BOT.replace("\n", newline)}
    separator = "\\" if backslashes else "/"
    upload = pack({(wrapper + k).replace("/", separator): v for k, v in files.items()})
    with tempfile.TemporaryDirectory() as scratch:
        source = packages.unpack(io.BytesIO(upload), "upload", Path(scratch))
        assert read_files(source.folder) == {k: as_bytes(v) for k, v in files.items()}


@given(awkward_files, packers)
def test_an_archive_with_any_names_is_unpacked_safely_or_refused(files, pack):
    unpack_and_check_invariants(pack(files))


@given(data_files, packers, st.lists(st.tuples(st.integers(0), st.integers(0, 255)), max_size=4))
def test_a_damaged_archive_is_unpacked_safely_or_refused(data, pack, damage):
    upload = bytearray(pack(data | {"bot.py": SHORTEST_BOT}))
    for place, byte in damage:
        upload[place % len(upload)] = byte
    unpack_and_check_invariants(bytes(upload))


@given(data_files, st.sampled_from([make_zip, make_tar]), st.integers(0))
def test_a_cut_off_archive_is_never_accepted(data, pack, length):
    upload = pack({"bot.py": SHORTEST_BOT} | data)
    assert unpack_and_check_invariants(upload[: length % len(upload)]) is None
