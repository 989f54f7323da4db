"""However a bot was packed, it is stored as it was written. Only a build's copy is repaired."""

import codecs
import gzip
import io
import stat
import struct
import tarfile
import unicodedata
import zipfile
import zlib

import pytest

from matches import packages
from matches.packages.layouts.project import Project
from matches.packages.uploads.source import open_as_upload
from tests.packages.archives import (
    as_bytes,
    make_tar,
    make_tar_info,
    make_zip,
    read_files,
    write_files,
)
from tests.support import SHORTEST_BOT

MAIN = f"# Blåbærsyltetøy\nimport helper\n{SHORTEST_BOT}"
WEIGHTS = codecs.BOM_UTF8 + b"1\r\n2\r\n"
CLEAN = {
    "bot.py": MAIN,
    "helper.py": "DEPTH = 3\n",
    "bot.toml": '# Søk\nlanguage = "python"\n',
    "data/små vekter.bin": WEIGHTS,
    "data/openings.json": "{\n}\n",
}
IGNORED = dict.fromkeys(
    [
        "__MACOSX/._bot.py",
        ".DS_Store",
        "data/.DS_Store",
        "._bot.py",
        ".git/hooks/main.py",
        ".venv/lib/main.py",
        "venv/lib/main.py",
        "__pycache__/bot.cpython-311.pyc",
        "target/debug/bot",
        "Thumbs.db",
        "bot.py~",
        ".env",
    ],
    SHORTEST_BOT,
)


def rename_file(old, new):
    return {new if name == old else name: content for name, content in CLEAN.items()}


def add_prefix(prefix, files=CLEAN):
    return {prefix + name: content for name, content in files.items()}


def encode_text_files(encode):
    return {name: text if name.endswith(".bin") else encode(text) for name, text in CLEAN.items()}


def without_utf8_flag(encoding):
    name = "data/små vekter.bin"
    raw = name.encode(encoding)
    stand_in = b"x" * len(raw)
    return make_zip(rename_file(name, stand_in.decode())).replace(stand_in, raw)


PLAIN_TAR = make_tar(CLEAN, "w")
PACKINGS = {
    "a stored zip": make_zip(CLEAN, zipfile.ZIP_STORED),
    "a tar.gz": make_tar(CLEAN),
    "a plain tar": PLAIN_TAR,
    "a GNU tar with long names": make_tar(add_prefix("long" * 40 + "/"), format=tarfile.GNU_FORMAT),
    "a tar of ./": make_tar({make_tar_info(".", tarfile.DIRTYPE): ""} | add_prefix("./")),
    "gzip in two parts": gzip.compress(PLAIN_TAR[:700]) + gzip.compress(PLAIN_TAR[700:]),
    "another order": dict(reversed(CLEAN.items())),
    "a wrapping folder": {"mybot/": ""} | add_prefix("mybot/"),
    "three wrapping folders": add_prefix("Skrivebord/min bot/Sjø/"),
    "ignored files": CLEAN | IGNORED,
    "ignored files around and inside a wrapper": IGNORED | add_prefix("mybot/", CLEAN | IGNORED),
    "a link in .venv": make_tar(CLEAN | {make_tar_info(".venv/bin/python", tarfile.SYMTYPE): ""}),
    "backslashes": {k.replace("/", "\\"): v for k, v in ({"a/": ""} | add_prefix("a/")).items()},
    "decomposed letters": {unicodedata.normalize("NFD", k): v for k, v in CLEAN.items()},
    "unmarked UTF-8 names": without_utf8_flag("utf-8"),
    "names in a Windows code page": without_utf8_flag("cp850"),
}


SAVINGS = {
    "a BOM": encode_text_files(lambda text: text.encode("utf-8-sig")),
    "UTF-16": encode_text_files(lambda text: text.replace("\n", "\r\n").encode("utf-16")),
    "Notepad's ANSI": encode_text_files(lambda text: text.encode("cp1252")),
    "upper-case extensions": {k.replace(".py", ".PY"): v for k, v in CLEAN.items()},
    "bot.toml.txt": rename_file("bot.toml", "bot.toml.txt"),
    "Bot.TOML": rename_file("bot.toml", "Bot.TOML"),
}


def read_build_copy(source):
    members = Project(source.folder).read_members()
    return {member.name: b"".join(member.content) for member in members}


@pytest.mark.parametrize("saving", SAVINGS)
def test_a_source_is_stored_as_sent_and_repaired_with_a_note_in_the_builds_copy(unpack, saving):
    sent = {name: as_bytes(content) for name, content in SAVINGS[saving].items()}
    source = unpack(sent)
    assert read_files(source.folder) == sent
    copy = read_build_copy(source)
    assert copy.keys() == CLEAN.keys()
    assert (copy["bot.py"].decode(), copy["helper.py"].decode()) == (MAIN, CLEAN["helper.py"])
    assert copy["data/openings.json"] == sent["data/openings.json"]
    assert "in the build's copy" in source.notes[-1]
    assert source.needs_new_worker


@pytest.mark.parametrize(("word", "encoding"), [("Größe", "cp1252"), ("пики", "cp1251")])
def test_a_guess_at_a_code_page_is_shown(unpack, word, encoding):
    code = f'NAME = "{word}"\n{SHORTEST_BOT}'
    source = unpack({"bot.py": code.encode(encoding)})
    assert read_build_copy(source)["bot.py"].decode() == code
    assert f"If {word!r} is not what you wrote" in source.notes[0]


def test_every_file_that_is_left_out_is_named(unpack, new_path):
    environment = {"env/pyvenv.cfg": "", "env/Lib/site-packages/pip/__main__.py": SHORTEST_BOT}
    files = CLEAN | environment | {".env": "", ".git/a/b": "", "data/Icon\r": "", "old.py~": ""}
    names = "'.env', '.git', 'data/Icon\\r', 'env/Lib', 'env/pyvenv.cfg', 'old.py~'"
    for source in unpack(files), packages.load(write_files(files, new_path()), new_path()):
        assert source.notes == (f"Left out as hidden or generated: {names}.",)
        assert read_files(source.folder).keys() == CLEAN.keys()


def test_cargo_keeps_the_hidden_files_that_it_needs(unpack):
    kept = [".cargo/config.toml", "vendor/a/.cargo-checksum.json", "vendor/a/.github/ci.yml"]
    source = unpack(CLEAN | dict.fromkeys([*kept, ".cargo/credentials.toml", "vendor/.env"], ""))
    assert read_files(source.folder).keys() == {*CLEAN, *kept}


@pytest.mark.parametrize("kind", [tarfile.SYMTYPE, tarfile.LNKTYPE])
def test_a_link_to_one_of_the_bots_files_becomes_a_copy(unpack, kind):
    source = unpack(make_tar({make_tar_info("a.txt", kind): ""} | CLEAN))
    assert (source.folder / "a.txt").read_bytes() == MAIN.encode()
    assert source.notes == ("Links were replaced by copies: 'a.txt'.",)


def test_a_git_lfs_pointer_is_named(unpack):
    pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 5\n"
    [note] = unpack(CLEAN | {"model.pkl": pointer}).notes
    assert "Git LFS pointers, without their data: 'model.pkl'" in note


def test_a_zip_may_give_a_name_in_its_unicode_field(unpack):
    entry = zipfile.ZipInfo("xxxx.txt")
    field = b"\1" + struct.pack("<I", zlib.crc32(b"xxxx.txt")) + "веса.txt".encode()
    entry.extra = struct.pack("<HH", 0x7075, len(field)) + field
    assert "веса.txt" in read_files(unpack(CLEAN | {entry: ""}).folder)


def test_a_guess_at_a_file_name_is_shown(unpack):
    assert "not in UTF-8, and were read as 'data/små" in unpack(without_utf8_flag("cp850")).notes[0]


@pytest.mark.parametrize("packing", PACKINGS)
def test_a_bot_is_the_same_however_it_was_packed(unpack, packing):
    source = unpack(PACKINGS[packing])
    assert read_files(source.folder) == {name: as_bytes(text) for name, text in CLEAN.items()}
    assert (source.digest, source.language) == (unpack(CLEAN).digest, "python")


def test_a_folder_is_the_same_as_its_zip_here_and_when_submitted(unpack, new_path):
    environment = {"my-env/pyvenv.cfg": "", "my-env/lib/main.py": SHORTEST_BOT}
    folder = write_files(CLEAN | IGNORED | environment, new_path() / "mybot")
    (folder / ".venv/python").symlink_to("lib")
    assert packages.load(folder, new_path()).digest == unpack(CLEAN).digest
    with open_as_upload(folder) as (name, file):
        assert name == "mybot.zip"
        assert packages.unpack(file, name, new_path()).digest == unpack(CLEAN).digest


@pytest.mark.parametrize("name", ["bot.py", "C:\\Users\\Kari\\bot.py"])
def test_a_single_file_is_the_same_as_a_zip_of_it(unpack, name):
    assert unpack(SHORTEST_BOT.encode(), name).digest == unpack({"bot.py": SHORTEST_BOT}).digest


def test_the_digest_is_fixed_for_all_releases(unpack):
    expected = "70be8e0384cdd057dc115947ba2baf092dcc89b538cf2d978f536da65c012c75"
    assert unpack({"bot.py": "print(1)\n", "data/a.bin": b"\0\1"}).digest == expected


@pytest.mark.parametrize(
    "other",
    [
        CLEAN | {"helper.py": "DEPTH = 4\n"},
        rename_file("helper.py", "aid.py"),
        CLEAN | {"empty": ""},
    ],
)
def test_a_real_change_gives_another_digest(unpack, other):
    assert unpack(other).digest != unpack(CLEAN).digest


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("weights.npy", WEIGHTS),
        ("weights", WEIGHTS),
        ("weights.dat", "1\r\n".encode("utf-16")),
        ("weights.txt", b"\r\n\0\r\n"),
        ("weights.csv", b"\r\n\xff\xd8"),
        ("weights.txt", "1 2\r\n".encode("utf-16")),
        ("weights.json", WEIGHTS),
        ("WEIGHTS.JSON", b"{}"),
        ("old.py", b"# coding: latin-1\nname = '\xf8'\n"),
    ],
)
def test_data_and_code_that_declares_its_encoding_are_never_altered(unpack, name, data):
    assert read_build_copy(unpack({"bot.py": SHORTEST_BOT, name: data}))[name] == data


def test_a_header_that_is_included_with_capitals_keeps_them(unpack):
    source = unpack({"BOT.C": '#include "CARDS.H"\nint main() {}', "CARDS.H": ""})
    assert read_build_copy(source).keys() == {"BOT.c", "CARDS.H"}


def test_every_file_can_be_run_and_read_by_anyone(unpack):
    source = unpack(CLEAN)
    paths = [source.folder, *source.folder.rglob("*")]
    assert {stat.S_IMODE(path.stat().st_mode) for path in paths} == {0o755}


def test_ignored_files_do_not_count_towards_the_limits(unpack):
    objects = {f".git/objects/{number}": "" for number in range(5001)}
    assert unpack(CLEAN | objects).files == len(CLEAN)


def test_packing_gives_the_same_bytes_each_time_and_extracting_undoes_it(unpack, new_path):
    first, second = io.BytesIO(), io.BytesIO()
    packages.pack(unpack(CLEAN).folder, first)
    packages.pack(unpack(PACKINGS["another order"]).folder, second)
    assert first.getvalue() == second.getvalue()
    assert first.tell() == len(first.getvalue())
    packages.extract(first, folder := new_path())
    assert read_files(folder) == read_files(unpack(CLEAN).folder)


@pytest.mark.parametrize(
    ("bot", "name"),
    [("a/mybot.py", "mybot"), ("My.Bot.TAR.GZ", "My.Bot"), ("house:rulebook", "rulebook")],
)
def test_a_bot_is_named_by_its_stem(bot, name):
    assert packages.bot_name(bot) == name


def test_a_bot_in_the_current_folder_is_named_after_it(tmp_path, monkeypatch):
    monkeypatch.chdir(write_files(CLEAN, tmp_path / "v1.2"))
    assert packages.bot_name(".") == "v1.2"


@pytest.mark.parametrize("name", packages.HOUSE_BOTS)
def test_a_house_bot_is_an_ordinary_python_bot(new_path, name):
    source = packages.load(f"house:{name}", new_path())
    assert (source.language, source.entry, source.compiled) == ("python", "bot.py", False)
