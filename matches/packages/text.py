"""Decodes text and TOML in the encodings that common editors use."""

import codecs
import re
import tomllib
from typing import Any

from matches.packages.errors import PackageError


def decode_text(data: bytes, allow_cp1252: bool = True) -> str | None:
    """Decode text, drop its BOM and convert line endings to LF. Return None if it is not text.

    With `allow_cp1252`, data that is not Unicode is read as Windows-1252 (Notepad's "ANSI").
    """
    is_utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    encodings = ["utf-8", "cp1252"] if allow_cp1252 else ["utf-8"]
    for encoding in ["utf-16"] if is_utf16 else encodings:
        try:
            text = data.decode(encoding)
        except UnicodeDecodeError:
            continue
        if "\0" not in text:
            return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    return None


def parse_toml(data: bytes, name: str) -> dict[str, Any]:
    text = decode_text(data)
    if text is None:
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
