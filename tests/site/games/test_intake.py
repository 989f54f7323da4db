import io

import pytest

from arena.games import lifecycle
from arena.games.intake import PlayJob
from arena.jobs.kinds import Delivery
from tests.site import world

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize("boards", [1, 4])
def test_a_result_takes_few_queries_however_many_games_it_has(
    boards, django_assert_max_num_queries
):
    match = world.make_match(world.make_bot("first"), world.make_bot("second"), boards=boards)
    job = lifecycle.jobs_of(match).get()
    body = world.result_of(world.games_of(job, [world.sensible, world.reckless]))
    delivery = Delivery(io.BytesIO(body), world.make_worker(), seconds=0.1)
    with django_assert_max_num_queries(5):
        record = PlayJob().examine(job, delivery)
    # This part holds the database's write lock.
    with django_assert_max_num_queries(6):
        record()
    match.refresh_from_db()
    assert (match.state, match.games.count()) == ("finished", 2 * boards)
    assert [(p.rank, p.wins) for p in match.participants.all()] == [(1, 2 * boards), (2, 0)]
