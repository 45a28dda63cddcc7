"""TLS and SASL reach every client: the admin, both Faust consumers, and both kinds of producer."""

import json
import subprocess
import sys

import pytest

from tests.kafka import Broker, free_port, why_unavailable
from tests.service.site import Site, story
from tests.shared import require

PASSWORD = "c0rrect-horse-battery"
pytestmark = pytest.mark.xdist_group("secure-kafka")


def certificate(folder, name):
    cert, key = folder / f"{name}.crt", folder / f"{name}.key"
    subject = ["-subj", f"/CN={name}", "-addext", "subjectAltName=IP:127.0.0.1"]
    command = [
        "openssl",
        "req",
        "-x509",
        "-newkey",
        "rsa:2048",
        "-nodes",
        "-out",
        cert,
        "-keyout",
        key,
        *subject,
    ]
    subprocess.run(command, check=True, capture_output=True)
    return cert, key


@pytest.fixture(scope="module")
def secure(tmp_path_factory, compiled):
    require(not why_unavailable(), why_unavailable())
    folder = tmp_path_factory.mktemp("secure")
    (cert, key), (client_cert, _) = certificate(folder, "broker"), certificate(folder, "client")
    (folder / "broker.pem").write_text(key.read_text() + cert.read_text())
    ports = {name: free_port() for name in ("SSL", "SASL_SSL", "SASL_PLAINTEXT")}
    login = "org.apache.kafka.common.security.{}LoginModule required {};".format
    config = {
        "ssl.keystore.type": "PEM",
        "ssl.keystore.location": folder / "broker.pem",
        "ssl.truststore.type": "PEM",
        "ssl.truststore.location": client_cert,
        "listener.name.ssl.ssl.client.auth": "required",
        "sasl.enabled.mechanisms": "PLAIN,SCRAM-SHA-256,SCRAM-SHA-512",
    }
    for listener in ("listener.name.sasl_ssl", "listener.name.sasl_plaintext"):
        config[f"{listener}.plain.sasl.jaas.config"] = login("plain.Plain", f'user_news="{PASSWORD}"')
        for bits in (256, 512):
            config[f"{listener}.scram-sha-{bits}.sasl.jaas.config"] = login("scram.Scram", "")
    users = [f"--add-scram=SCRAM-SHA-{bits}=[name=news,password={PASSWORD}]" for bits in (256, 512)]
    with Broker(folder, config=config, listeners=ports, format_flags=users) as broker:
        broker.ports = ports
        yield broker


@pytest.fixture
def site(secure, tmp_path):
    with Site(secure.address, tmp_path) as site:
        yield site


def settings(broker, protocol, mechanism=None, **overrides):
    values = {"broker": f"127.0.0.1:{broker.ports[protocol]}", "security_protocol": protocol}
    if protocol.endswith("SSL"):
        values["tls_ca"] = broker.folder / "broker.crt"
    if protocol == "SSL":
        values |= {"tls_cert": broker.folder / "client.crt", "tls_key": broker.folder / "client.key"}
    if mechanism:
        values |= {"sasl_mechanism": mechanism, "sasl_username": "news", "sasl_password": PASSWORD}
    return [f"--{name.replace('_', '-')}={value}" for name, value in (values | overrides).items()]


@pytest.mark.parametrize(
    ("protocol", "mechanism"),
    [
        ("SSL", None),
        ("SASL_SSL", "PLAIN"),
        ("SASL_SSL", "SCRAM-SHA-512"),
        ("SASL_PLAINTEXT", "SCRAM-SHA-256"),
    ],
)
def test_an_article_goes_all_the_way_and_no_secret_is_logged(secure, site, protocol, mechanism):
    flags = settings(secure, protocol, mechanism)
    worker = site.start(*flags, "--log-level", "debug")
    command = [
        sys.executable,
        "-m",
        "newsdedup",
        "publish",
        "-",
        "--namespace",
        site.topics.namespace,
        *flags,
    ]
    subprocess.run(command, input=json.dumps(story(1)).encode(), check=True)
    assert site.outcomes(1)[0]["id"] == "s1"
    assert worker.stop() == 0
    assert PASSWORD not in worker.log.read_text() and "***" not in worker.log.read_text()


def test_a_wrong_password_is_named_as_the_cause_but_not_shown(secure, site):
    worker = site.start(*settings(secure, "SASL_SSL", "SCRAM-SHA-512", sasl_password="wr0ng-horse"))
    assert "uthentication" in worker.refusal()
    assert "wr0ng-horse" not in worker.log.read_text()


def test_a_broker_that_is_not_trusted_is_refused(secure, site):
    worker = site.start(*settings(secure, "SASL_SSL", "PLAIN", tls_ca=secure.folder / "client.crt"))
    assert "certificate verify failed" in worker.refusal()


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--sasl-username=news", "--sasl-password=secret"], "security_protocol is PLAINTEXT"),
        (["--tls-ca=ca.pem"], "security_protocol is PLAINTEXT"),
        (["--security-protocol=SASL_SSL"], "needs sasl_username"),
        (["--security-protocol=SSL", "--tls-ca=missing.pem"], "missing.pem"),
    ],
)
def test_settings_that_would_not_protect_are_refused(site, flags, cause):
    assert cause in site.start(*flags).refusal()
