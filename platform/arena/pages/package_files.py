"""Finds Spar's own files, whether it runs from a checkout or is installed."""

from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

PACKAGES = ("spades", "sandbox", "matches", "ranking", "viewer", "spar", "bots", "arena")
# pyproject.toml puts docs/ here in a wheel.
PACKAGED_DOCS = "arena/pages/docs"
_packaged_docs = Path(__file__).with_name("docs")
DOCS_DIR = _packaged_docs if _packaged_docs.is_dir() else Path(__file__).parents[3] / "docs"

# These files are published, so what else an operator left in a checkout must stay out.
_SUFFIXES = {".css", ".html", ".js", ".md", ".png", ".py", ".svg", ".toml", ".txt", ".typed"}
_BOT_FOLDERS = ("bots/house/", "bots/starters/", "bots/templates/")
_SKIPPED_FOLDERS = ("__pycache__", "node_modules", "target")


def list_package_files() -> dict[str, Path]:
    """Return each file of the package by its path in a wheel."""
    folders = {name: _find_package(name) for name in PACKAGES} | {PACKAGED_DOCS: DOCS_DIR}
    files = (file for name, folder in folders.items() for file in _walk(folder, name))
    return {name: path for name, path in sorted(files) if _is_part_of_spar(name)}


def _find_package(name: str) -> Path:
    spec = find_spec(name)
    assert spec and spec.origin
    return Path(spec.origin).parent


def _walk(folder: Path, name: str) -> Iterator[tuple[str, Path]]:
    for path in folder.iterdir():
        if path.name.startswith(".") or path.name in _SKIPPED_FOLDERS:
            continue
        if path.is_dir():
            yield from _walk(path, f"{name}/{path.name}")
        else:
            yield f"{name}/{path.name}", path


def _is_part_of_spar(name: str) -> bool:
    if name.startswith("bots/"):
        return name.startswith(_BOT_FOLDERS) or name == "bots/__init__.py"
    return Path(name).suffix in _SUFFIXES or name == "sandbox/Dockerfile"
