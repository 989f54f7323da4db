"""Creates a cache's directory so that no process ever finds it half filled."""

import tempfile
from collections.abc import Callable
from pathlib import Path


def create_directory_once(folder: Path, fill: Callable[[Path], object]) -> Path:
    """Create a folder atomically with `fill`, unless it exists. Safe for concurrent processes."""
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent, prefix="draft-") as scratch:
            draft = Path(scratch) / "draft"
            fill(draft)
            try:
                draft.rename(folder)
            except OSError:
                if not folder.exists():
                    raise
    return folder
