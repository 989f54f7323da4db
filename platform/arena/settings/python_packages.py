"""The Python packages that bots may use, and where they come from."""

from django.core.exceptions import ImproperlyConfigured

from arena.settings.environment import DATA_DIR, env
from matches.packages import PackageError
from matches.packages.dependencies.settings import VARIABLES, read_index, read_settings

_variables = {name: env.str(name, default="") for name in VARIABLES}
try:
    SPAR_PYTHON_PACKAGE_SETTINGS = read_settings(_variables)
    # A URL, or the path of a directory of wheels.
    SPAR_PYTHON_INDEX = read_index(_variables, DATA_DIR)
except PackageError as error:
    raise ImproperlyConfigured(error) from None
