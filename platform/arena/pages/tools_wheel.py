"""Builds the wheel from which bot authors install the `spar` command.

It has the same name and files as the full package, and differs only in that the site's libraries
are in an extra. So pip replaces one with the other, and neither can break the other's files. It is
made here because an installed arena has no source tree from which a build tool could make it.
"""

import base64
import hashlib
import io
import re
import zipfile
from functools import cache
from importlib import metadata
from typing import NamedTuple

from arena.pages.package_files import list_package_files

DISTRIBUTION = "spar-arena"
# What the author's commands import. Every other dependency goes into the extra `server`.
TOOL_DEPENDENCIES = {
    *("charset-normalizer", "distlib", "docker", "httpx", "msgspec", "networkx"),
    *("packaging", "pyseccomp", "rich", "socksio", "tomlkit", "typer"),
}
_WHEEL_FILE = "Wheel-Version: 1.0\nGenerator: spar\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


class Wheel(NamedTuple):
    filename: str
    content: bytes
    sha256: str


@cache
def get_tools_wheel() -> Wheel:
    """Return the wheel. Every process of a site builds the same bytes."""
    installed = metadata.distribution(DISTRIBUTION)
    files = {name: path.read_bytes() for name, path in list_package_files().items()}
    requirements = [_move_to_extra(requirement) for requirement in installed.requires or []]
    # pip installs a wheel only if its version is new, so any change must give another version.
    digest = hashlib.sha256(repr((files, requirements)).encode()).hexdigest()[:10]
    version = f"{installed.version.partition('+')[0]}+tools.h{digest}"

    extras = sorted({"server", *installed.metadata.get_all("Provides-Extra", [])})
    headers = [
        "Metadata-Version: 2.1",
        f"Name: {DISTRIBUTION}",
        f"Version: {version}",
        *(f"{key}: {installed.metadata[key]}" for key in ("Summary", "Requires-Python")),
        *(f"Provides-Extra: {extra}" for extra in extras),
        *(f"Requires-Dist: {requirement}" for requirement in requirements),
    ]
    information = {
        "METADATA": "\n".join(headers) + "\n",
        "WHEEL": _WHEEL_FILE,
        "entry_points.txt": installed.read_text("entry_points.txt") or "",
        "licenses/LICENSE": installed.read_text("licenses/LICENSE") or "",
    }
    stem = f"{DISTRIBUTION.replace('-', '_')}-{version}"
    files |= {f"{stem}.dist-info/{name}": text.encode() for name, text in information.items()}
    content = _pack(files, f"{stem}.dist-info/RECORD")
    return Wheel(f"{stem}-py3-none-any.whl", content, hashlib.sha256(content).hexdigest())


def _move_to_extra(requirement: str) -> str:
    """Make a requirement part of the extra `server`, unless the author's commands need it."""
    package, _, marker = requirement.partition(";")
    if re.split(r"[^\w.-]", package)[0] in TOOL_DEPENDENCIES or "extra ==" in marker:
        return requirement
    condition = f"({marker.strip()}) and " if marker else ""
    return f'{package}; {condition}extra == "server"'


def _pack(files: dict[str, bytes], record_name: str) -> bytes:
    record = ""
    for name, content in files.items():
        digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
        record += f'"{name}",sha256={digest},{len(content)}\n'
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in (files | {record_name: f"{record}{record_name},,\n".encode()}).items():
            # A ZipInfo has a fixed date, where a plain name would get the current time.
            member = zipfile.ZipInfo(name)
            member.external_attr = 0o100644 << 16
            archive.writestr(member, content, zipfile.ZIP_DEFLATED)
    return packed.getvalue()
