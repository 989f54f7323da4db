"""A hash that two sources share if they differ only in ways that copying and saving introduce.

A version's `digest` changes with every byte and file name. Its fingerprint ignores names and
folders, line endings, UTF-16 and BOMs, blank lines, spaces at the end of a line, and files that
only describe the bot. Data files and the defaults of parameters count, since the same code with
other weights is another bot. What `spar new --from` writes counts as the house bot itself.
"""

import hashlib
import io
import json
import re
import zipfile
from collections.abc import Sequence
from functools import cache
from typing import IO, cast

from arena.bots.models import Version
from arena.common.storage import open_file
from matches import packages
from matches.packages.house_copies import copy_house_bot, read_house_bot
from matches.packages.layouts.manifest import MANIFEST_NAME, parse_manifest
from matches.params import Param, get_defaults

DESCRIPTION_FILE = re.compile(
    r"(^|/)(bot\.toml|\.[^/]*|(readme|licen[cs]e)(\.txt)?|[^/]*\.md)$", re.IGNORECASE
)
# A larger file is data, and is hashed as it is, without being held in memory.
MAX_TEXT_BYTES = 1 << 20
BATCH_SIZE = 200
# Marks a stored source that could not be read, so that it is not tried on every pass.
UNREADABLE = "unreadable"


def compute_fingerprint(source_zip: IO[bytes], params: Sequence[Param] = ()) -> str:
    fingerprint = _hash_source(source_zip, params)
    return _get_house_fingerprints().get(fingerprint, fingerprint) if params else fingerprint


@cache
def _get_house_fingerprints() -> dict[str, str]:
    """Return each house bot's fingerprint, by the hash of its unchanged copy."""
    return {
        _hash_files(copy_house_bot(name)): _hash_files(read_house_bot(name))
        for name in packages.HOUSE_BOTS
    }


def _hash_files(files: dict[str, bytes]) -> str:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return _hash_source(packed, parse_manifest(files.get(MANIFEST_NAME, b"")).params or ())


def _hash_source(source_zip: IO[bytes], params: Sequence[Param]) -> str:
    with zipfile.ZipFile(source_zip) as archive:
        files = [file for file in archive.infolist() if not DESCRIPTION_FILE.search(file.filename)]
        # If there is nothing else, the whole bot is a command in its bot.toml.
        hashes = [_hash_file(archive, file) for file in files or archive.infolist()]
    if params:
        defaults = json.dumps(get_defaults(params), sort_keys=True)
        hashes.append(hashlib.sha256(defaults.encode()).digest())
    return hashlib.sha256(b"".join(sorted(hashes))).hexdigest()


@cache
def get_starter_fingerprints() -> dict[str, str]:
    """Return the name of each starter's language, by the starter's fingerprint."""
    return {
        compute_fingerprint(io.BytesIO(packages.starter_zip(key))): packages.LANGUAGES[key].name
        for key in packages.STARTERS
    }


def add_missing_fingerprints() -> None:
    """Give a fingerprint to some of the versions that an earlier release stored, newest first."""
    missing = Version.objects.filter(fingerprint="").exclude(source="").order_by("-pk")
    for pk, name in missing.values_list("pk", "source")[:BATCH_SIZE]:
        try:
            with open_file(name) as file:
                fingerprint = compute_fingerprint(file)
        except (OSError, zipfile.BadZipFile):
            fingerprint = UNREADABLE
        Version.objects.filter(pk=pk).update(fingerprint=fingerprint)


def _hash_file(archive: zipfile.ZipFile, file: zipfile.ZipInfo) -> bytes:
    """Return the hash of a file's content, or nothing if the file is blank."""
    if file.file_size > MAX_TEXT_BYTES:
        with archive.open(file) as stream:
            return hashlib.file_digest(cast(zipfile.ZipExtFile, stream), "sha256").digest()
    content = archive.read(file)
    # Fingerprints are stored, so they must not depend on a guess that a later library may change.
    text = content.decode(json.detect_encoding(content), "backslashreplace")
    lines = "\n".join(filter(None, map(str.rstrip, text.splitlines())))
    return hashlib.sha256(lines.encode()).digest() if lines else b""
