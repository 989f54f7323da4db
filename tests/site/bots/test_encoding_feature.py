"""A bot that imports a newer module of `spades` would crash on a worker whose engine is older."""

import pytest

from arena.jobs import queue
from arena.jobs.models import Job
from matches.worker.protocol import BATCH_FEATURE, ENCODING_FEATURE, FEATURES
from tests.packages.archives import make_zip
from tests.site import factories
from tests.support import SHORTEST_BOT

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize(
    ("module", "feature"), [("encoding", ENCODING_FEATURE), ("batch", BATCH_FEATURE)]
)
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
def test_only_workers_that_have_the_module_get_the_bot(files, needs_new_worker, module, feature):
    files = {k.replace("encoding", module): v.replace("encoding", module) for k, v in files.items()}
    upload = make_zip({"bot.py": f"import model\n{SHORTEST_BOT}"} | files)
    version = factories.upload("mine", factories.make_user(), upload, "bot.zip")
    older = [each for each in FEATURES if each != feature]
    old = factories.make_worker("old", sandbox="bubblewrap", features=older)
    new = factories.make_worker("new", sandbox="bubblewrap", features=list(FEATURES))
    job = Job.objects.get()
    for needs in (version.needs, job.needs):
        assert new.can_run(needs, False, job.kind)
        assert old.can_run(needs, False, job.kind) != needs_new_worker
    assert ("newer release" in queue.describe_missing_support(job, [old])) == needs_new_worker
