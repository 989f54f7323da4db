"""Checks docker-compose.yml without Docker. test_compose_up.py starts it for real."""

import json
import re
import subprocess

import yaml

from tests.support import ROOT

COMPOSE_TEXT = (ROOT / "docker-compose.yml").read_text()
SERVICES = yaml.safe_load(COMPOSE_TEXT)["services"]
WORKER = SERVICES["worker"]


def find_services_with(key):
    return {name for name, service in SERVICES.items() if service.get(key)}


def test_only_the_site_is_published_and_nothing_is_privileged():
    assert find_services_with("ports") == {"site"}
    assert find_services_with("privileged") == set()


def test_every_long_running_service_has_a_health_check():
    restarted = {name for name, each in SERVICES.items() if each.get("restart", "no") != "no"}
    assert restarted == find_services_with("healthcheck")
    assert restarted == {"site", "worker-api", "scheduler", "worker", "postgres", "redis"}


def test_the_workers_environment_has_no_database_credentials_and_no_secret_key():
    assert WORKER["environment"] == {
        "SPAR_SITE": "http://worker-api:8000",
        "SPAR_WORKER_TOKEN_FILE": "/secrets/worker/token",
        "SPAR_WORKER_CACHE": "/tmp/cache",
        "SPAR_DOCKER_IMAGE": "spar-runtime",
        "SPAR_DOCKER_RUNTIME": "${SPAR_DOCKER_RUNTIME:-}",
        "SPAR_LOG_LEVEL": "${SPAR_LOG_LEVEL:-INFO}",
        # Docker fills these in from its own configuration, unless they are set.
        **dict.fromkeys(["HTTP_PROXY", "HTTPS_PROXY", "FTP_PROXY", "ALL_PROXY"], ""),
        **dict.fromkeys(["http_proxy", "https_proxy", "ftp_proxy", "all_proxy"], ""),
    }
    # Variables could also come from a file, from the command, from the image or from `.env`.
    assert not {"env_file", "secrets", "configs", "extends", "volumes_from"} & WORKER.keys()
    assert re.findall(r"(\w+)=", " ".join(WORKER["command"])) == ["SPAR_BROKER_URL"]
    assert not re.search("DATABASE_URL|SECRET_KEY", (ROOT / "deploy" / "Dockerfile").read_text())
    assert set(re.findall(r"\$\{?(\w+)", json.dumps(WORKER))) == {
        "SPAR_DOCKER_RUNTIME",
        "SPAR_DOCKER_SOCKET",
        "SPAR_LOG_LEVEL",
        "SPAR_WORKERS",
    }


def test_a_worker_has_neither_the_sites_volumes_nor_the_databases_network():
    assert WORKER["volumes"] == [
        "${SPAR_DOCKER_SOCKET:-/var/run/docker.sock}:/var/run/docker.sock",
        "worker-secrets:/secrets/worker:ro",
        "/tmp",
    ]
    assert not set(WORKER["networks"]) & set(SERVICES["postgres"]["networks"])


def test_the_secrets_are_generated_once_and_workers_get_only_the_brokers(tmp_path):
    for name in ("data", "secrets/database", "secrets/broker", "secrets/worker"):
        (tmp_path / name).mkdir(parents=True)
    script = (ROOT / "deploy" / "spar-secrets").read_text()
    script = re.sub(r" /(secrets|data)/", r" ./\1/", script)

    def run_script():
        subprocess.run(["sh", "-c", script], cwd=tmp_path, check=True)
        files = (path for path in tmp_path.rglob("*") if path.is_file())
        return {str(path.relative_to(tmp_path)): path.read_text().strip() for path in files}

    files = run_script()
    database, broker = files["secrets/database/password"], files["secrets/broker/password"]
    assert database != broker
    assert database in files["data/spar.env"]
    for_workers = [text for name, text in files.items() if name.startswith("secrets/worker/")]
    assert for_workers == [f"redis://:{broker}@redis:6379/0"]
    assert run_script() == files


def test_the_docs_name_every_variable():
    docs = "".join((ROOT / "docs" / page).read_text() for page in ("compose.md", "settings.md"))
    assert [name for name in re.findall(r"\$\{(\w+)", COMPOSE_TEXT) if name not in docs] == []
