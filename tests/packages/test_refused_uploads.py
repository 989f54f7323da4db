"""A bad upload is refused early, with a message that gives the cause."""

import bz2
import gzip
import io
import lzma
import os
import stat
import struct
import tarfile
import tracemalloc
import zipfile

import pytest

from matches import packages
from matches.packages.limits import MIB, SizeLimit
from tests.packages.archives import make_tar, make_tar_info, make_zip, write_files
from tests.support import SHORTEST_BOT

BOT = {"bot.py": SHORTEST_BOT}


def patch_zip_index(archive, offset, format, value):
    """A zip with one field of its last index entry changed."""
    data = bytearray(archive)
    struct.pack_into(format, data, data.rindex(b"PK\x01\x02") + offset, value)
    return bytes(data)


def flip_bit(data, offset):
    return data[:offset] + bytes([data[offset] ^ 1]) + data[offset + 1 :]


def make_zip_link(name):
    entry = zipfile.ZipInfo(name)
    entry.external_attr = (stat.S_IFLNK | 0o777) << 16
    return entry


def make_tar_header(name, type=tarfile.REGTYPE, size=0):
    return make_tar_info(name, type, size).tobuf(tarfile.GNU_FORMAT)


REFUSED = {
    "no bytes": (b"", "is empty"),
    "an empty zip": (make_zip({}), "is empty"),
    "an empty tar": (make_tar({}), "is empty"),
    "only ignored files": (make_zip({".git/HEAD": "x"}), "is empty"),
    "half a zip": (make_zip(BOT)[:150], "cut off"),
    "the start of a zip": (b"PK", "cut off"),
    "half a tar.gz": (make_tar(BOT)[:150], "cut off"),
    "a tar.gz without its checksum": (make_tar(BOT)[:-4], "cut off"),
    "a tar.gz with a wrong checksum": (flip_bit(make_tar(BOT), -6), "damaged"),
    "a tar that ends between files": (make_tar(BOT, "w", tarfile.GNU_FORMAT)[:1024], "cut off"),
    "a zip with a flipped bit": (flip_bit(make_zip(BOT, zipfile.ZIP_STORED), 60), "damaged"),
    "an encrypted zip": (patch_zip_index(make_zip(BOT), 8, "<H", 1), "encrypted"),
    "a zip with LZMA": (make_zip(BOT, zipfile.ZIP_LZMA), "Deflate"),
    "a zip that understates a size": (patch_zip_index(make_zip(BOT), 24, "<I", 10), "damaged"),
    "a zip that overstates a size": (patch_zip_index(make_zip(BOT), 24, "<I", 999), "size"),
    "a zip whose entries overlap": (patch_zip_index(make_zip(BOT), 20, "<I", 9999), "damaged"),
    "a RAR": (b"Rar!\x1a\x07\x01\x00" + bytes(40), "RAR"),
    "a 7z": (b"7z\xbc\xaf\x27\x1c" + bytes(40), "7z"),
    "a tar.xz": (lzma.compress(make_tar(BOT, "w"), preset=0), "xz"),
    "a tar.bz2": (bz2.compress(make_tar(BOT, "w")), "bzip2"),
    "a gzipped source file": (gzip.compress(SHORTEST_BOT.encode()), "not a tar file"),
    "a web page saved as a zip": (b"<html>Not found</html>", "not a real archive"),
    "a zip in a zip": (
        make_zip({"inner.zip": make_zip(BOT)}),
        "'inner.zip' is an archive inside the upload",
    ),
    "a link in a zip": (make_zip(BOT | {make_zip_link("a/b"): "bot.py"}), "'a/b' is a link"),
    "a link": (make_tar(BOT | {make_tar_info("a/x", tarfile.SYMTYPE): ""}), "'a/x' is a link"),
    "a link to the host": (make_zip(BOT | {make_zip_link("x"): "/etc/passwd"}), "'x' is a link"),
    "a link upwards": (make_zip(BOT | {make_zip_link("x"): "../files/bot.py"}), "'x' is a link"),
    "a link to itself": (make_zip(BOT | {make_zip_link("x"): "x"}), "'x' is a link"),
    "a device": (make_tar(BOT | {make_tar_info("x", tarfile.CHRTYPE): ""}), "'x' is a device"),
    "a pipe": (make_tar(BOT | {make_tar_info("x", tarfile.FIFOTYPE): ""}), "'x' is a pipe"),
    "a name twice": (make_zip(BOT | {"./bot.py": ""}), "'bot.py'"),
    "a file that is a folder too": (make_zip(BOT | {"bot.py/x": ""}), "twice"),
    "a control code in a name": (make_zip(BOT | {"\x1b[2J": ""}), "'\\x1b[2J'"),
    "a deep path": (make_zip({"a/" * 40 + "bot.py": ""}), "32 folders deep"),
    "a long name": (make_zip({"ø" * 130 + ".py": ""}), "255 bytes"),
    "a long path": (make_zip({("a" * 99 + "/") * 8 + "bot.py": ""}), "700 bytes"),
    "bot.toml below the top": (
        make_zip(BOT | {"a/bot.toml": ""}),
        "'a/bot.toml' is not in the bot's top folder",
    ),
}


@pytest.mark.parametrize("case", REFUSED)
def test_a_bad_archive_is_refused_with_the_cause(get_refusal, case):
    data, cause = REFUSED[case]
    assert cause in get_refusal(data, "bot.zip")


@pytest.mark.parametrize("pack", [make_zip, make_tar])
@pytest.mark.parametrize("path", ["../x", "a/../../x", "..\\x", "/x", "C:\\x", ".git/../../x"])
def test_a_path_that_leaves_the_folder_is_refused_by_name(get_refusal, tmp_path, pack, path):
    assert f"{path!r} points outside" in get_refusal(pack(BOT | {path: "x"}))
    assert [path for path in tmp_path.rglob("*") if not path.is_dir()] == []


@pytest.mark.parametrize(
    ("make", "kind"), [(os.mkfifo, "a pipe"), (lambda path: path.symlink_to(__file__), "a link")]
)
def test_a_special_file_in_a_folder_is_refused_too(new_path, make, kind):
    folder = write_files(BOT, new_path())
    make(folder / "odd")
    with pytest.raises(packages.PackageError, match=f"'odd' is {kind}"):
        packages.load(folder, new_path())


def test_a_missing_bot_gets_a_hint(new_path):
    with pytest.raises(packages.PackageError, match="write house:rulebook"):
        packages.load("rulebook", new_path())
    with pytest.raises(packages.PackageError, match=r"Choose one of .*house:random"):
        packages.load("house:../starters", new_path())


class CountingFile(io.FileIO):
    bytes_read = 0

    def read(self, size=-1):
        data = super().read(size)
        self.bytes_read += len(data)
        return data


def test_an_upload_over_64_mib_is_refused_unread(new_path):
    with CountingFile(new_path(), "w+") as file:
        file.truncate(64 * MIB + 1)
        with pytest.raises(packages.PackageError, match="64 MiB"):
            packages.unpack(file, "bot.zip", new_path())
        assert file.bytes_read == 0


def test_the_file_that_exceeds_256_mib_is_refused_before_any_of_it_is_read(get_refusal):
    # The archive lacks the bytes that it declares, so reading them would say "cut off".
    remaining = 256 * MIB - len(SHORTEST_BOT)
    for size, cause in (
        (remaining + 1, "larger than 256 MiB"),
        (remaining, "Create the archive again"),
    ):
        assert cause in get_refusal(patch_zip_index(make_zip(BOT | {"big": ""}), 24, "<I", size))


@pytest.mark.slow
def test_5000_files_are_accepted_and_unpacking_stops_at_the_next(unpack, get_refusal):
    files = BOT | {f"data/{number}.bin": "" for number in range(4999)}
    assert unpack(files).files == 5000
    assert "5,000 files (the limit was reached at 'last')" in get_refusal(
        files | {"last": "", "later": ""}
    )


def test_unpacking_stops_at_the_first_file_over_the_limit(get_refusal, monkeypatch):
    monkeypatch.setattr("matches.packages.uploads.selection.SOURCE_LIMIT", SizeLimit(MIB, files=2))
    files = BOT | {"second": "", "third": "", "fourth": ""}
    assert "2 files (the limit was reached at 'third')" in get_refusal(files)


def test_folders_count_towards_the_limit_too(get_refusal, monkeypatch):
    monkeypatch.setattr("matches.packages.uploads.selection.SOURCE_LIMIT", SizeLimit(MIB, files=2))
    assert "more than 2 folders" in get_refusal({"a/b/c/bot.py": ""})


@pytest.mark.slow
def test_more_than_5000_folders_are_refused(get_refusal):
    assert "5,000 folders" in get_refusal({f"{number}/{'a/' * 3}x": "" for number in range(1251)})


def make_huge_zip_index():
    entry = b"PK\x01\x02" + bytes(24) + struct.pack("<H", 1) + bytes(16) + b"a"
    index = entry * 200_000
    end = struct.pack("<4s4H2LH", b"PK\x05\x06", 0, 0, 0, 0, len(index), 4, 0)
    return b"PK\x03\x04" + index + end


BOMBS = {
    "a huge zip index": (make_huge_zip_index, "too many files"),
    "a huge tar header": (
        lambda: gzip.compress(make_tar_header("x", tarfile.XHDTYPE, 8 * MIB) + bytes(8 * MIB)),
        "oversized header",
    ),
    "a chain of tar headers": (
        lambda: gzip.compress(make_tar_header("x", tarfile.XHDTYPE) * 2000),
        "oversized header",
    ),
    "a huge ignored file": (
        lambda: gzip.compress(make_tar_header(".git/x", size=1 << 40)),
        "1024 MiB",
    ),
    "a huge bot.toml": (lambda: make_zip(BOT | {"bot.toml": "#" * 17 * MIB}), "4,096 bytes"),
    "a nested bot.toml": (lambda: make_zip(BOT | {"bot.toml": "run=" + "[" * 4000}), "too deeply"),
    "a dotted bot.toml": (lambda: make_zip(BOT | {"bot.toml": "a." * 2000 + "a=1"}), "20 parts"),
}


@pytest.mark.parametrize("bomb", BOMBS)
def test_oversized_or_deeply_nested_input_is_refused_in_little_memory(get_refusal, bomb):
    make, cause = BOMBS[bomb]
    data = make()
    tracemalloc.start()
    try:
        assert cause in get_refusal(data)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < 32 * MIB
