import pytest
from django.db import transaction
from django.test import override_settings

from tests.site.security import sample_arena


@pytest.fixture(scope="module")
def arena(django_db_setup, django_db_blocker, tmp_path_factory):
    """The sample arena, in a transaction that is rolled back after a module's tests."""
    files = tmp_path_factory.mktemp("files")
    with (
        django_db_blocker.unblock(),
        override_settings(MEDIA_ROOT=files, SPAR_EMAIL_URL="smtp://localhost"),
        transaction.atomic(),
    ):
        yield sample_arena.build()
        transaction.set_rollback(True)
