"""Copies of the house bots, for authors to start from.

The copy of `counter` has its main constants moved to [params] in bot.toml. The house bot itself
has none: any change to its source is a new version on every arena, and workers of release 0.1
cannot run a bot with parameters.
"""

import re
from pathlib import Path

import bots
from matches.packages.layouts.manifest import MANIFEST_NAME
from matches.packages.uploads.directories import read_folder
from matches.packages.uploads.selection import is_left_out

_FOLDER = Path(bots.__file__).with_name("house")
_COUNTER_RANGES = {
    "BID_MARGIN": (-1.0, 2.0),
    "MIN_NIL_CHANCE": (0.0, 1.0),
    "VALUE_FOR_CONTRACT": (0.0, 2.0),
    "VALUE_TO_SET_OPPONENT": (-0.5, 2.0),
    "VALUE_TO_KEEP_LEAD": (-1.0, 1.0),
    "VALUE_OF_BAG": (-1.5, 0.5),
    "VALUE_IF_PARTNER_FAILS_NIL": (-6.0, 0.0),
    "VALUE_IF_OPPONENT_FAILS_NIL": (0.0, 4.0),
}
_MANIFEST_START = """\
# The bot gets these values in hello. Try others with `spar match .@bid_margin=0.8 house:counter`.
# `spar tune .` searches between each min and max.
[params]
"""
# BID_MARGIN has a value for each table. Only the one for partners becomes a parameter.
_COUNTER_EDITS = {
    r'(# .*), at each table(.*)\nBID_MARGIN = \{"partners": ([-\d.]+), (.*)\}\n': (
        r"# The values of the parameters in bot.toml. They arrive with hello.\n"
        r"PARAMS: dict[str, float] = {}\n"
        r"# At these tables, they replace the parameter bid_margin.\nOTHER_BID_MARGINS = {\4}\n"
        r"\1, with a partner\2\nBID_MARGIN = \3\n"
    ),
    r"BID_MARGIN\[self.rules.table\]": "OTHER_BID_MARGINS.get(self.rules.table, BID_MARGIN)",
    r'( +)rules = Rules.from_dict\(message\["rules"\]\)\n': (
        r'\g<0>\1PARAMS.update(message["params"])\n'
    ),
    "The numbers in this file are estimates that were tuned for the classic game.": (
        "The numbers here and in bot.toml are estimates for the classic game."
    ),
}


def read_house_bot(name: str) -> dict[str, bytes]:
    """Return the files of one of HOUSE_BOTS, by their paths."""
    return {file.name: b"".join(file.content) for file in read_folder(_FOLDER / name, is_left_out)}


def copy_house_bot(name: str) -> dict[str, bytes]:
    """Return the files of a bot that plays exactly as the house bot does."""
    files = read_house_bot(name)
    if name == "counter" and (moved := _move_constants(files["bot.py"].decode())):
        files["bot.py"], files[MANIFEST_NAME] = (text.encode() for text in moved)
    return files


def _move_constants(code: str) -> tuple[str, str] | None:
    """Return counter's code and its bot.toml, or None if an operator has rewritten those parts."""
    code, manifest = code.replace("\r\n", "\n"), _MANIFEST_START
    for pattern, replacement in _COUNTER_EDITS.items():
        code, count = re.subn(pattern, replacement, code)
        if count != 1:
            return None
    for constant, (low, high) in _COUNTER_RANGES.items():
        found = re.search(rf"^(# .*\n)?{constant} = (-?\d+\.\d+)\n", code, re.MULTILINE)
        if not found:
            return None
        name, default = constant.lower(), float(found[2])
        limits = f"min = {min(low, default)}, max = {max(high, default)}"
        manifest += f"{found[1] or ''}{name} = {{ default = {default}, {limits} }}\n"
        code = re.sub(rf"\b{constant}\b", f'PARAMS["{name}"]', code.replace(found[0], ""))
    return re.sub(r"\n{4,}", "\n\n\n", code), manifest
