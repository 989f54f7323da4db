"""What docker-compose.yml must keep true. compose_up.py brings it up for real."""

import re

import yaml

from tests.support import ROOT

TEXT = (ROOT / "docker-compose.yml").read_text()
SERVICES = yaml.safe_load(TEXT)["services"]


def services_with(key):
    return {name for name, service in SERVICES.items() if service.get(key)}


def test_only_the_site_is_published_and_nothing_is_privileged():
    assert services_with("ports") == {"site"}
    assert services_with("privileged") == set()


def test_every_service_that_stays_has_a_health_check():
    staying = {name for name in services_with("restart") if SERVICES[name]["restart"] != "no"}
    assert staying == services_with("healthcheck")
    assert staying == {"site", "worker-api", "scheduler", "worker", "postgres", "redis"}


def test_a_worker_is_given_nothing_of_the_sites():
    worker = SERVICES["worker"]
    named = {volume.split(":")[0] for volume in worker["volumes"] if volume[0].isalpha()}
    assert named == {"worker-secrets"}
    assert "env_file" not in worker
    assert not set(worker["networks"]) & set(SERVICES["postgres"]["networks"])


def test_the_manual_names_every_variable():
    manual = "".join((ROOT / "docs" / page).read_text() for page in ("compose.md", "settings.md"))
    assert [name for name in re.findall(r"\$\{(\w+)", TEXT) if name not in manual] == []
