"""A rediss:// broker, on a private Redis that has a self-signed certificate."""

import subprocess

import pytest
import redis
from kombu.exceptions import OperationalError

from matches.worker import broker
from tests.services import Redis
from tests.support import free_port, need


class RedisWithTls(Redis):
    def __init__(self):
        openssl = need("openssl", "openssl")
        super().__init__()
        self.tls_port, self.certificate = free_port(), self.folder / "cert.pem"
        command = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem"
        command += " -out cert.pem -subj /CN=redis -addext subjectAltName=IP:127.0.0.1"
        subprocess.run([openssl, *command.split()], cwd=self.folder, check=True)

    def command(self):
        tls = f"--tls-port {self.tls_port} --tls-auth-clients no"
        tls += " --tls-cert-file cert.pem --tls-key-file key.pem"
        return [*super().command(), *tls.split()]


@pytest.fixture(scope="module")
def server():
    with RedisWithTls() as server:
        yield server


def make_app(server, host, query):
    query = query.format(server.certificate)
    return broker.make_celery_app(f"rediss://{host}:{server.tls_port}/0{query}")


@pytest.mark.parametrize(
    ("host", "query"),
    [
        ("127.0.0.1", ""),
        ("127.0.0.1", "?ssl_cert_reqs=required"),
        ("localhost", "?ssl_ca_certs={}"),
    ],
)
def test_an_unknown_certificate_or_one_for_another_host_is_refused(server, host, query):
    with make_app(server, host, query) as app:
        for connection in (app.connection_for_read(), app.connection_for_write()):
            errors = (OperationalError, redis.ConnectionError)
            with connection, pytest.raises(errors, match="certificate verify failed"):
                connection.ensure_connection(max_retries=0)


@pytest.mark.parametrize(
    ("host", "query"),
    [
        ("127.0.0.1", "?ssl_ca_certs={}"),
        ("localhost", "?ssl_ca_certs={}&ssl_check_hostname=false"),
        ("127.0.0.1", "?ssl_cert_reqs=none"),
        ("127.0.0.1", "?ssl_cert_reqs=CERT_NONE"),
    ],
)
def test_the_urls_options_can_make_a_self_signed_certificate_acceptable(server, host, query):
    with make_app(server, host, query) as app, server.client() as client:
        client.flushall()
        broker.send_wake_messages(app, 2)
        assert client.llen(broker.SHARED_QUEUE) == 2
