from django.conf import settings

from arena.jobs.package_index import _make_link
from tests.packages.dependencies.index import write_wheel


def add_sample_wheel():
    """Put the package `tiny` in the site's wheel directory, and return its page's link to it."""
    return _make_link(write_wheel(settings.SPAR_PYTHON_INDEX, "tiny").name).removeprefix("./")
