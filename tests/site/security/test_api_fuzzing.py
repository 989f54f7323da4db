"""Schemathesis sends valid and invalid requests to every operation in the OpenAPI description.

For a long run, which tries new cases every time:  FUZZ_EXAMPLES=100 pytest --timeout=0 THIS_FILE
"""

import os
import re

import pytest
import schemathesis
from django.db import transaction
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance, status_code_conformance

from arena.bots.models import Bot
from tests.site.factories import open_wsgi_app
from tests.site.security import sample_arena

LONG_RUN = int(os.environ.get("FUZZ_EXAMPLES", 0))
CHECKS = [not_a_server_error, status_code_conformance, response_schema_conformance]


@pytest.fixture
def site(db):
    with open_wsgi_app() as app:
        yield app


def get_real_parameters(path, placeholders):
    """Return path parameters that name real objects, since random ones would only get a 404."""
    resource = path.split("/")[3]
    running = re.search("pause|reveal|fixtures|standings", path)
    values = {
        "slug": "classic"
        if resource == "ladders"
        else placeholders["held" if running else "upcoming"],
        "id": placeholders[{"matches": "match", "challenges": "challenge"}.get(resource, "check")],
        "name": "shark",
        "bot": "shark",
        "username": "mate",
        "key": placeholders["fixture"],
        "number": 2,
        "board": 1,
        "table": 0,
        "seat": 0,
    }
    if re.search("roster|submissions|sources|join", path):
        values |= {"slug": "course", "id": placeholders["member"], "bot": "fourth"}
        values["code"] = placeholders["personal_code"]
    return {name: values[name] for name in re.findall(r"{(\w+)}", path)}


def fuzz(operation, path_parameters, token):
    """Return the statuses of the responses. Raise on a server error or an undocumented response."""
    statuses = set()
    modes = list(schemathesis.GenerationMode)

    @settings(
        max_examples=LONG_RUN or 4,
        derandomize=not LONG_RUN,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(st.one_of(*(operation.as_strategy(mode) for mode in modes)), st.integers(0, 4))
    def send(case, roll):
        # One case in five keeps its random path parameters.
        if roll < 4:
            case.path_parameters = path_parameters
        with transaction.atomic():
            response = case.call(headers={"Authorization": f"Bearer {token}"})
            transaction.set_rollback(True)
        statuses.add(response.status_code)
        case.validate_response(response, checks=CHECKS)

    send()
    return statuses


@pytest.mark.slow
@pytest.mark.one_database
def test_no_request_gets_a_server_error_or_an_undocumented_response(site):
    arena = sample_arena.build()
    # An admin who owns bots gets furthest into every operation.
    for bot in Bot.objects.filter(owners=arena.users["owner"]):
        bot.owners.add(arena.users["admin"])
    api = schemathesis.openapi.from_wsgi("/api/v1/schema/", site)
    succeeded, failures = [], []
    for operation in (found.ok() for found in api.get_all_operations()):
        path_parameters = get_real_parameters(operation.path, arena.placeholders)
        try:
            succeeded.append(min(fuzz(operation, path_parameters, arena.secrets["admin"])) < 300)
        except (Exception, BaseExceptionGroup) as failure:
            failure.add_note(operation.label)
            failures.append(failure)
    if failures:
        raise BaseExceptionGroup("operations that failed", failures)
    assert sum(succeeded) > len(succeeded) / 2
