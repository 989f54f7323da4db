"""Writes new defaults to a bot's bot.toml, and keeps its comments and layout."""

from pathlib import Path

import tomlkit

from matches.packages.layouts.manifest import MANIFEST_NAME, parse_manifest
from matches.packages.text import decode_text
from matches.params import Params
from spar.errors import CommandError, UsageError
from spar.files import write_atomically


def save_defaults(folder: Path, values: Params) -> Path:
    """Return the file that was changed. It is UTF-8 afterwards."""
    names = (MANIFEST_NAME, f"{MANIFEST_NAME}.txt")
    found = [path for path in folder.glob("*") if path.name.lower() in names]
    if not found:
        raise UsageError(
            f"Defaults are saved in {MANIFEST_NAME}, and {folder} is not a folder that has one. "
            "Put the bot in a folder, beside such a file with a heading [params]."
        )
    path = found[0].resolve()
    data = path.read_bytes()
    text = decode_text(data) or ""
    if "\N{REPLACEMENT CHARACTER}" in text:
        raise UsageError(
            f"{path} has characters that are not UTF-8, and they would be lost. Save it as UTF-8."
        )
    try:
        document = tomlkit.parse(text.replace("\xa0", " "))
    except ValueError as error:
        raise CommandError(
            f"{path} cannot be changed safely: {error}. Write paths in it with / instead of \\."
        ) from None
    table = document.setdefault("params", tomlkit.table())
    for name, value in values.items():
        if isinstance(table.get(name), dict):
            table[name]["default"] = value
        else:
            table[name] = value
    text = tomlkit.dumps(document)
    encoded = (text.replace("\n", "\r\n") if b"\r" in data else text).encode()
    # This refuses a file that has grown past a limit.
    parse_manifest(encoded)
    with write_atomically(path) as file:
        file.write(encoded)
    return found[0]
