import pytest

from tests.sandbox_needs import need_bubblewrap
from tests.support import need_root
from tests.system.storm import run_storm


@pytest.mark.slow
@pytest.mark.root
@pytest.mark.postgres
def test_no_result_is_lost_doubled_or_stuck_when_each_part_fails(tmp_path):
    need_bubblewrap()
    need_root("to give each worker a small disk")
    found = run_storm(tmp_path, matches=16, faults=10, seed=1)
    assert list(found["faults"].values()) == [1] * 10
    assert found["tournament matches"] == 6
    assert found["ladder matches"] >= 10
