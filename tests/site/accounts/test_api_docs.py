import json
import re
import subprocess

from arena.ladders.services.seasons import open_standard_ladders
from tests.site.factories import PASSWORD, make_user
from tests.support import ROOT, SHORTEST_BOT, clean_environment, need


def test_the_first_session_in_the_docs_works_as_printed(live_server, tmp_path):
    need("curl", "curl")
    make_user("ada")
    open_standard_ladders()
    (tmp_path / "shark.py").write_text(SHORTEST_BOT)
    script = re.search(r"```sh\n(.*?)```", (ROOT / "docs/api.md").read_text(), re.DOTALL)[1]
    environment = clean_environment(ARENA=live_server.url, PASSWORD=PASSWORD, no_proxy="localhost")
    printed = subprocess.check_output(
        ["sh", "-ec", script], cwd=tmp_path, env=environment, text=True
    )
    uploaded, polled, standings = json.loads(f"[{printed.replace('}{', '},{')}]")
    assert uploaded == polled
    assert (polled["bot"], polled["state"], polled["queue_position"]) == ("shark", "building", 1)
    assert standings["results"] == []
