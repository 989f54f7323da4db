"""A bot that imports `spades.encoding` would crash on a worker whose engine is older."""

import pytest

from arena.jobs import queue
from arena.jobs.models import Job
from matches.worker.protocol import ENCODING_FEATURE, FEATURES
from tests.packages.archives import make_zip
from tests.site import factories
from tests.support import SHORTEST_BOT

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize(
    ("files", "needs_new_worker"),
    [
        ({"model.py": "from spades.encoding import encode_mask"}, True),
        ({"model.py": "import spades.encoding as e"}, True),
        ({"model.py": "def f():\r\n    from spades import (Rules,\r\n encoding)"}, True),
        ({"model.py": "import spades\n# from spades import encoding"}, False),
        ({"model.py": "import spades.encoding", "spades/encoding.py": "OWN = 1"}, False),
    ],
)
def test_only_workers_that_have_the_module_get_the_bot(files, needs_new_worker):
    upload = make_zip({"bot.py": f"import model\n{SHORTEST_BOT}"} | files)
    version = factories.upload("mine", factories.make_user(), upload, "bot.zip")
    older = [feature for feature in FEATURES if feature != ENCODING_FEATURE]
    old = factories.make_worker("old", sandbox="bubblewrap", features=older)
    new = factories.make_worker("new", sandbox="bubblewrap", features=list(FEATURES))
    job = Job.objects.get()
    for needs in (version.needs, job.needs):
        assert new.can_run(needs, False, job.kind)
        assert old.can_run(needs, False, job.kind) != needs_new_worker
    assert ("newer release" in queue.describe_missing_support(job, [old])) == needs_new_worker
