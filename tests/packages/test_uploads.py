"""However a bot was saved and packed, it unpacks to the same source."""

import codecs
import io
import stat
import tarfile
import unicodedata
import zipfile

import pytest

from matches import packages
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


PACKINGS = {
    "a stored zip": make_zip(CLEAN, zipfile.ZIP_STORED),
    "a tar.gz": make_tar(CLEAN),
    "a plain tar": make_tar(CLEAN, "w"),
    "a GNU tar with long names": make_tar(add_prefix("long" * 40 + "/"), format=tarfile.GNU_FORMAT),
    "a tar of ./": make_tar({make_tar_info(".", tarfile.DIRTYPE): ""} | add_prefix("./")),
    "another order": dict(reversed(CLEAN.items())),
    "a wrapping folder": {"mybot/": ""} | add_prefix("mybot/"),
    "three wrapping folders": add_prefix("Skrivebord/min bot/Sjø/"),
    "ignored files": CLEAN | IGNORED,
    "ignored files around and inside a wrapper": IGNORED | add_prefix("mybot/", CLEAN | IGNORED),
    "a link in .venv": make_tar(CLEAN | {make_tar_info(".venv/bin/python", tarfile.SYMTYPE): ""}),
    "backslashes": {k.replace("/", "\\"): v for k, v in ({"a/": ""} | add_prefix("a/")).items()},
    "CRLF": encode_text_files(lambda text: text.replace("\n", "\r\n")),
    "a BOM": encode_text_files(lambda text: text.encode("utf-8-sig")),
    "UTF-16": encode_text_files(lambda text: text.replace("\n", "\r\n").encode("utf-16")),
    "Notepad's ANSI": encode_text_files(lambda text: text.encode("cp1252")),
    "upper-case extensions": {k.replace(".py", ".PY"): v for k, v in CLEAN.items()},
    "a name in capitals": rename_file("bot.py", "BOT.PY"),
    "a main file with its own name": rename_file("bot.py", "min kjære bøt (2).py"),
    "main.py": rename_file("bot.py", "main.py"),
    "bot.toml.txt": rename_file("bot.toml", "bot.toml.txt"),
    "Bot.TOML": rename_file("bot.toml", "Bot.TOML"),
    "decomposed letters": {unicodedata.normalize("NFD", k): v for k, v in CLEAN.items()},
    "unmarked UTF-8 names": without_utf8_flag("utf-8"),
    "names in a Windows code page": without_utf8_flag("cp850"),
}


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


@pytest.mark.parametrize("name", ["bot.py", "Min bøt.PY", "random.py", "C:\\Users\\Kari\\x.py"])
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
        ("WEIGHTS.JSON", b"{}"),
        ("old.py", b"# coding: latin-1\nname = '\xf8'\n"),
    ],
)
def test_what_may_be_binary_or_declares_its_encoding_is_never_altered(unpack, name, data):
    assert read_files(unpack({"bot.py": SHORTEST_BOT, name: data}).folder)[name] == data


def test_a_header_that_is_included_with_capitals_keeps_them(unpack):
    source = unpack({"BOT.C": '#include "CARDS.H"\nint main() {}', "CARDS.H": ""})
    assert read_files(source.folder).keys() == {"bot.c", "CARDS.H"}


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
