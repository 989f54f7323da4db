from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from arena.common.models import RateLimitCounter
from arena.common.rate_limits import RateLimit, RateLimitExceeded, hit, refund
from arena.common.request_info import get_client_ip
from arena.operations import retention
from tests.site.factories import make_user

THREE_PER_HOUR = RateLimit("tries", 3, 3600)


def try_hit(limit, subject):
    try:
        hit(limit, subject)
    except RateLimitExceeded:
        return False
    return True


def test_the_error_gives_the_limit_and_the_time_to_wait(db):
    assert [try_hit(THREE_PER_HOUR, "a") for _ in range(4)] == [True, True, True, False]
    with pytest.raises(RateLimitExceeded) as error:
        hit(THREE_PER_HOUR, "a")
    assert error.value.message.startswith("Too many tries: the limit is 3 in 1 hour. Try again")
    assert 0 < int(error.value.headers["Retry-After"]) <= 3600


def test_each_limit_and_each_user_is_counted_separately(db):
    ada, bo = make_user("ada"), make_user("bo")
    assert [try_hit(THREE_PER_HOUR, ada) for _ in range(4)][-1] is False
    assert try_hit(THREE_PER_HOUR, bo)
    assert try_hit(THREE_PER_HOUR, f"user {ada.pk}")
    assert try_hit(RateLimit("other things", 3, 3600), ada)


def test_an_expired_count_is_reset_and_expired_rows_are_deleted(db):
    for subject in "aaab":
        hit(THREE_PER_HOUR, subject)
    RateLimitCounter.objects.update(expires=timezone.now() - timedelta(seconds=1))
    assert try_hit(THREE_PER_HOUR, "a")
    retention.delete_expired_data()
    assert RateLimitCounter.objects.get().used == 1


def test_a_refund_allows_one_more_action(db):
    for _ in range(3):
        hit(THREE_PER_HOUR, "a")
    refund(THREE_PER_HOUR, "a")
    assert [try_hit(THREE_PER_HOUR, "a"), try_hit(THREE_PER_HOUR, "a")] == [True, False]


def test_staff_have_no_limits(db):
    operator = make_user(is_staff=True)
    assert all(try_hit(THREE_PER_HOUR, operator) for _ in range(4))


def test_a_limit_is_exact_across_database_connections(transactional_db):
    def try_once(_):
        try:
            return try_hit(RateLimit("tries", 10, 3600), "a")
        finally:
            connection.close()

    with ThreadPoolExecutor(6) as pool:
        assert sum(pool.map(try_once, range(30))) == 10


@pytest.mark.parametrize(
    ("proxies", "forwarded", "ip"),
    [
        (0, "192.0.2.1", "198.51.100.9"),
        (1, "", "198.51.100.9"),
        (1, "192.0.2.1", "192.0.2.1"),
        (1, "203.0.113.5, 192.0.2.1", "192.0.2.1"),
        (2, "203.0.113.5, 192.0.2.1, 192.0.2.77", "192.0.2.1"),
        (2, "192.0.2.1", "198.51.100.9"),
        (1, "192.0.2.1:51234", "192.0.2.1"),
        (1, "::ffff:192.0.2.1", "192.0.2.1"),
        (1, "2001:db8:1:2:3:4:5:6", "2001:db8:1:2::/64"),
        (1, "[2001:db8:1:2::9]:443", "2001:db8:1:2::/64"),
        (1, "unknown", "unknown"),
    ],
)
def test_only_the_operators_own_proxies_are_trusted(rf, settings, proxies, forwarded, ip):
    settings.SPAR_PROXIES = proxies
    request = rf.get("/", REMOTE_ADDR="198.51.100.9", headers={"X-Forwarded-For": forwarded})
    assert get_client_ip(request) == ip
