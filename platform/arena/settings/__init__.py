"""The site's settings. An operator changes them through SPAR_* variables: see docs/settings.md."""

from arena.settings.accounts import *  # noqa: F403
from arena.settings.deployment import *  # noqa: F403
from arena.settings.jobs import *  # noqa: F403
from arena.settings.ladders import *  # noqa: F403
from arena.settings.problems import find_problems
from arena.settings.python_packages import *  # noqa: F403
from arena.settings.reviews import *  # noqa: F403
from arena.settings.tables import *  # noqa: F403
from arena.settings.tournaments import *  # noqa: F403
from arena.settings.uploads import *  # noqa: F403
from arena.settings.web import *  # noqa: F403

SETTINGS_PROBLEMS = find_problems()
