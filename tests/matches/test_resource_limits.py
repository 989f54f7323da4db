import json

import pytest

from matches import replay
from matches.heap_size import fit_heap
from matches.packages import LANGUAGES
from matches.resource_limits import LimitsError, ResourceLimits
from sandbox import Program
from tests.support import SHORTEST_BOT, spar


@pytest.mark.parametrize(
    "values", [{"memory_mb": 63}, {"start_seconds": 0}, {"upload_mb": "64"}, {"cores": 2}, []]
)
def test_invalid_limits_are_refused(values):
    with pytest.raises(LimitsError):
        ResourceLimits.from_dict(values)


@pytest.mark.parametrize(
    ("language", "option"), [("java", "-Xmx1280m"), ("javascript", "--max-old-space-size=1536")]
)
def test_the_heap_grows_with_the_memory_limit(language, option):
    program = Program(list(LANGUAGES[language].run))
    assert option in fit_heap(program, 2048).command
    assert fit_heap(program, 512) == program


def test_a_command_plays_under_the_given_limits_and_the_replay_records_them(tmp_path):
    (bot := tmp_path / "slow.py").write_text("import time; time.sleep(30)\n" + SHORTEST_BOT)
    flags = ["--memory-mb", "1024", "--start-seconds", "1", "--sandbox", "none", "--json"]
    done = spar("match", bot, "house:random", "--boards", "1", "--replays", tmp_path / "r", *flags)
    limits = {"memory_mb": 1024, "start_seconds": 1, "upload_mb": 64}
    assert json.loads(done.stdout)["limits"] == limits
    game = replay.read(min((tmp_path / "r").iterdir()))
    assert (game.limits.memory_mb, game.start_seconds) == (1024, 1)
    assert "did not answer hello within 1 s" in game.result.faults[0].message


def test_a_command_names_the_range_of_a_limit():
    done = spar("check", "house:random", "--memory-mb", "2")
    assert done.returncode == 2
    assert "from 64 to 65,536 MiB" in done.stderr
