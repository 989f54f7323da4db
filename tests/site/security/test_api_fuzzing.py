"""Schemathesis sends valid and invalid requests to every operation in the OpenAPI description.

For a long run, which tries new cases every time:  FUZZ_EXAMPLES=100 pytest --timeout=0 THIS_FILE
"""

import os
import re

import pytest
import schemathesis
from django.core.handlers.wsgi import WSGIHandler
from django.core.signals import request_finished, request_started
from django.db import close_old_connections, transaction
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance, status_code_conformance

from arena.bots.models import Bot
from tests.site.security import sample_arena

LONG_RUN = int(os.environ.get("FUZZ_EXAMPLES", 0))
CHECKS = [not_a_server_error, status_code_conformance, response_schema_conformance]


@pytest.fixture
def site(db):
    # As Django's test client does, or each request would close the test's transaction.
    for signal in (request_started, request_finished):
        signal.disconnect(close_old_connections)
    yield WSGIHandler()
    for signal in (request_started, request_finished):
        signal.connect(close_old_connections)


def real_address(path, facts):
    """Values that lead to something, since made-up ones would only ever meet a 404."""
    noun = path.split("/")[3]
    running = re.search("pause|reveal|fixtures|standings", path)
    values = {
        "slug": "classic" if noun == "ladders" else facts["held" if running else "ahead"],
        "id": facts[{"matches": "match", "challenges": "challenge"}.get(noun, "check")],
        "name": "shark",
        "bot": "shark",
        "username": "mate",
        "key": facts["fixture"],
        "number": 2,
        "board": 1,
        "table": 0,
        "seat": 0,
    }
    return {name: values[name] for name in re.findall(r"{(\w+)}", path)}


def fuzz(operation, address, token):
    """The statuses of the answers. Raises at one that is a server error or is not as described."""
    statuses = set()
    modes = list(schemathesis.GenerationMode)

    @settings(
        max_examples=LONG_RUN or 4,
        derandomize=not LONG_RUN,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(st.one_of(*(operation.as_strategy(mode) for mode in modes)), st.integers(0, 4))
    def send(case, stray):
        if stray < 4:
            case.path_parameters = address
        with transaction.atomic():
            response = case.call(headers={"Authorization": f"Bearer {token}"})
            transaction.set_rollback(True)
        statuses.add(response.status_code)
        case.validate_response(response, checks=CHECKS)

    send()
    return statuses


def test_no_request_gets_a_server_error_or_an_answer_that_is_not_described(site):
    arena = sample_arena.build()
    # An admin who owns bots gets furthest into every operation.
    for bot in Bot.objects.filter(owners=arena.users["owner"]):
        bot.owners.add(arena.users["admin"])
    api = schemathesis.openapi.from_wsgi("/api/v1/schema/", site)
    succeeded, failures = [], []
    for operation in (found.ok() for found in api.get_all_operations()):
        address = real_address(operation.path, arena.facts)
        try:
            succeeded.append(min(fuzz(operation, address, arena.secrets["admin"])) < 300)
        except (Exception, BaseExceptionGroup) as failure:
            failure.add_note(operation.label)
            failures.append(failure)
    if failures:
        raise BaseExceptionGroup("operations that failed", failures)
    assert sum(succeeded) > len(succeeded) / 2
