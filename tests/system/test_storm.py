import pytest

from tests.sandbox_needs import need_bubblewrap
from tests.support import need_root
from tests.system.full_disk import survive_full_disk
from tests.system.storm import run_storm


@pytest.mark.slow
@pytest.mark.root
@pytest.mark.postgres
def test_no_result_is_lost_doubled_or_stuck_when_each_part_fails(tmp_path):
    need_bubblewrap()
    need_root("to give each worker a small disk")
    found = run_storm(tmp_path, matches=16, faults=13, seed=1)
    assert list(found["faults"].values()) == [1] * 13
    assert found["tournament matches"] == 6
    assert found["ladder matches"] >= 10
    assert found["discarded matches"] >= 2


@pytest.mark.slow
@pytest.mark.root
def test_spar_up_explains_a_full_disk_and_continues_when_there_is_space(tmp_path):
    need_bubblewrap()
    need_root("to give the arena a small disk")
    assert any("the disk is full" in line for line in survive_full_disk(tmp_path, seconds=3))
