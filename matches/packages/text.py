"""Text and TOML as people save them."""

import codecs
import re
import tomllib
from typing import Any

from matches.packages.errors import PackageError


def decoded(data: bytes, legacy: bool = True) -> str | None:
    """Text as editors save it, without its BOM and with plain line ends. None if it is not text.

    With `legacy`, what is not Unicode is taken for Notepad's "ANSI".
    """
    wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    for encoding in ["utf-16"] if wide else ["utf-8", "cp1252"] if legacy else ["utf-8"]:
        try:
            text = data.decode(encoding)
        except UnicodeDecodeError:
            continue
        if "\0" not in text:
            return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    return None


def parse_toml(data: bytes, name: str) -> dict[str, Any]:
    text = decoded(data)
    if text is None:
        raise PackageError(f"{name} is not a text file. Save it as UTF-8.")
    try:
        # Text that was copied from a web page often has no-break spaces.
        return tomllib.loads(text.replace("\xa0", " "))
    except RecursionError:
        raise PackageError(f"{name} is nested too deeply. It needs only flat lists.") from None
    except ValueError as error:
        found = re.search(r"at line (\d+)", str(error))
        line = text.split("\n")[int(found[1]) - 1] if found else text
        raise PackageError(f"{name} is not valid TOML: {str(error)[:200]}. {_mend(line)}") from None


def _mend(line: str) -> str:
    if re.search("[“”‘’]", line):
        return 'Use straight quotation marks (") in place of curly ones.'
    if line.startswith("```"):
        return "Remove the lines of backticks."
    if "\\" in line:
        return "Write paths with / in place of \\."
    return 'Each line reads name = "value", with the quotation marks.'
