import pytest


@pytest.fixture(autouse=True)
def private_files(settings, tmp_path):
    """Give each test its own folder of files, since they are named after ids that tests reuse."""
    settings.MEDIA_ROOT = tmp_path / "files"
    # A lease is renewed from another thread, which cannot see the test's transaction.
    settings.SPAR_LEASE_SECONDS = 3600
