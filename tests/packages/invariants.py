"""The invariants of unpacking any upload. The property tests and the fuzzer share them."""

import io
import tempfile
from pathlib import Path

from matches import packages
from matches.packages.layouts.recipe import detect_recipe


def unpack_and_check_invariants(upload):
    """Return the upload's digest, or None if it was refused."""
    with tempfile.TemporaryDirectory() as scratch:
        around = Path(scratch) / "a/b/c"
        try:
            source = packages.unpack(io.BytesIO(upload), "upload.zip", around / "source")
        except packages.PackageError as error:
            assert str(error).isprintable() and len(str(error)) < 3000
            source = None
        for path in Path(scratch).rglob("*"):
            assert not path.is_symlink()
            assert path.is_dir() or (source and path.is_file() and source.folder in path.parents)
        if source is None:
            return None
        # A worker finds in the stored source what the site found in the upload.
        recipe = detect_recipe(source.folder)
        assert recipe.language == source.language
        assert (recipe.entry.path if recipe.entry else "") == source.entry
        # A source that is downloaded and uploaded again is the same version.
        packages.pack(source.folder, stored := io.BytesIO())
        assert packages.unpack(stored, "source.zip", around / "again").digest == source.digest
        return source.digest
