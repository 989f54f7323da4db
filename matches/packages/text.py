"""Decodes text and TOML in the encodings that common editors use."""

import re
import tomllib
from typing import Any

from charset_normalizer import from_bytes

from matches.packages.errors import PackageError


def decode_text(data: bytes) -> str | None:
    """Decode text, without its BOM and with LF. Return None if it is in no usual encoding.

    Between the two Windows code pages this is a guess, so show the result where that matters.
    """
    match = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252", "cp1251"]).best()
    return None if match is None else str(match).replace("\r\n", "\n")


def parse_toml(data: bytes, name: str) -> dict[str, Any]:
    text = decode_text(data)
    if text is None or "\0" in text:
        raise PackageError(f"{name} is not a text file. Save it as UTF-8.")
    try:
        # Text that was copied from a web page often has no-break spaces.
        return tomllib.loads(text.replace("\xa0", " "))
    except RecursionError:
        raise PackageError(f"{name} is nested too deeply. Use only flat lists.") from None
    except ValueError as error:
        found = re.search(r"at line (\d+)", str(error))
        line = text.split("\n")[int(found[1]) - 1] if found else text
        raise PackageError(
            f"{name} is not valid TOML: {str(error)[:200]}. {_get_toml_hint(line)}"
        ) from None


def _get_toml_hint(line: str) -> str:
    if re.search("[“”‘’]", line):
        return 'Use straight quotation marks (") instead of curly ones.'
    if line.startswith("```"):
        return "Remove the lines with backticks (```)."
    if "\\" in line:
        return "Write paths with / instead of \\."
    return 'Write each line as name = "value", including the quotation marks.'
