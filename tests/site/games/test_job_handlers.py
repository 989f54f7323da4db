import io

import pytest

from arena.games import lifecycle
from arena.games.job_handlers import PlayJobHandler
from arena.jobs.handlers import JobResult
from tests.site import factories

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize("boards", [1, 4])
def test_a_result_takes_few_queries_however_many_games_it_has(
    boards, django_assert_max_num_queries
):
    match = factories.make_match(
        factories.make_bot("first"), factories.make_bot("second"), boards=boards
    )
    job = lifecycle.get_jobs(match).get()
    body = factories.encode_result(
        factories.play_job_games(job, [factories.sensible_strategy, factories.reckless_strategy])
    )
    result = JobResult(io.BytesIO(body), factories.make_worker(), seconds=0.1)
    with django_assert_max_num_queries(5):
        record = PlayJobHandler().validate_result(job, result)
    # This part holds the database's write lock.
    with django_assert_max_num_queries(6):
        record()
    match.refresh_from_db()
    assert (match.state, match.games.count()) == ("finished", 2 * boards)
    assert [(p.rank, p.wins) for p in match.participants.all()] == [(1, 2 * boards), (2, 0)]
