"""Decodes text and TOML in the encodings that common editors use."""

import json
import re
import tomllib
from typing import Any

from matches.packages.errors import PackageError

# tomllib's time and memory grow with the square of the number of parts in a key such as a.b.c.
_LONG_KEY = re.compile(r"""(?:\.\s*+(?:[\w-]++|"(?:\\.|[^"\\\n])*+"|'[^'\n]*+')\s*+){20}""")


def decode_text(data: bytes) -> str | None:
    """Decode UTF-8 or UTF-16, without its BOM and with LF. Return None for binary data."""
    text = data.decode(json.detect_encoding(data), errors="replace")
    return None if "\0" in text else re.sub(r"\r\n?", "\n", text)


def parse_toml(data: bytes, name: str) -> dict[str, Any]:
    text = decode_text(data)
    if text is None:
        raise PackageError(f"{name} is not a text file. Save it as UTF-8.")
    if _LONG_KEY.search(text):
        raise PackageError(f"{name} has a key with more than 20 parts. Use shorter keys.")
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
    if re.search(r"=\s*(True|False|TRUE|FALSE)\b", line):
        return "Write true and false in lower case."
    if re.search(r"=\s*-?(\.\d|\d+\.(?!\d)|\d+,\d)", line):
        return "Write a number such as 0.5 with a point, and with a digit on each side of it."
    if "{" in line.partition('"')[0]:
        return "Write a range on one line, as name = { default = 0.3, min = 0.0, max = 1.0 }."
    return 'Write each line as name = "value", including the quotation marks.'
