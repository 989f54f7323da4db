"""Fuzzes the unpacking of uploads. It needs `pip install atheris`.

python -m tests.fuzz.uploads archives|files|manifest [SECONDS]

`archives` damages zip and tar files, `files` varies the names and contents within a valid one, and
`manifest` varies bot.toml. An input that breaks an invariant is written to the current folder.
"""

import gzip
import sys
import tarfile
import tempfile
import zipfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["matches.packages", "tomllib", "shlex"]):
    from tests.packages.archives import make_tar, make_zip
    from tests.packages.invariants import unpack_and_check_invariants

BOT = {"w/Bøt.PY": "import x\r\ninput()", "w/x.py": "", "w/.git/a": "", f"w/{'d' * 110}": "\0"}
FILES = [
    b"w/Min.PY\1import x\r\nstdin\1w/x.py\1\1w/bot.toml.txt\1language='py'",
    b'A.C\1#include "B.H"\nint main(\1B.H\1\1main.cpp\1\1tests/t.c\1main(',
    b"a/X.java\1package a;\npublic class Y { void main(\1Main.java\1class Z { void main(",
    b"x.js\1import a from 'b'\1index.mjs.txt\1stdin\1main.go\1func main(\1a.rs\1mod x;",
]
MANIFESTS = [
    b'language = "C++"\r\nentry = "src\\b.c"\nbuild = "make -j2"\nrun = ["./x", "{entry}"]',
    "\ufeffbuild = []\n[a.b]\nrun = {x = 1979-05-27T07:32:00Z, y = 0x1f}".encode("utf-16"),
]


def archives(data):
    # Few mutations survive gzip's checksum, so a tar is also wrapped after its mutation.
    unpack_and_check_invariants(gzip.compress(data[1:], 1) if data[:1] == b"z" else data)


def files(data):
    parts = data.split(b"\1")
    names = (name.decode(errors="surrogateescape") for name in parts[::2])
    unpack_and_check_invariants(make_tar(dict(zip(names, parts[1::2], strict=False)), "w"))


def manifest(data):
    unpack_and_check_invariants(make_zip({"bot.toml": data, "a.py": "", "src/b.c": "main("}))


def seeds_for(target):
    tars = [make_tar(BOT, "w", form)[:5632] for form in (tarfile.GNU_FORMAT, tarfile.PAX_FORMAT)]
    packed = [
        make_zip(BOT),
        make_zip(BOT, zipfile.ZIP_STORED),
        make_tar(BOT),
        *tars,
        b"z" + tars[1],
    ]
    return {"archives": packed, "files": FILES, "manifest": MANIFESTS}[target]


def main(target, seconds="300"):
    with tempfile.TemporaryDirectory() as corpus:
        for number, seed in enumerate(seeds_for(target)):
            (Path(corpus) / str(number)).write_bytes(seed)
        limits = [f"-max_total_time={seconds}", "-rss_limit_mb=512", "-timeout=30"]
        atheris.Setup([sys.argv[0], corpus, *limits], atheris.instrument_func(globals()[target]))
        atheris.Fuzz()


if __name__ == "__main__":
    main(*sys.argv[1:])
