import pytest


@pytest.fixture(autouse=True)
def private_files(settings, tmp_path):
    """Ids begin again in every test, and stored files are named after them."""
    settings.MEDIA_ROOT = tmp_path / "files"
    # A renewal comes from a thread of its own, which cannot see into a test's transaction.
    settings.SPAR_LEASE_SECONDS = 3600
