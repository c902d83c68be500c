"""The rule is checked without any connection. Whatever connects goes to a stand-in on loopback."""

import socket
import ssl
from ipaddress import ip_network

import pytest
import trustme

from chalicelib.core import public_http
from chalicelib.core.errors import PostboxError, UsageError
from tests.support.http_stand_in import stand_in

LOOPBACK = (ip_network("127.0.0.1"),)
NOT_PUBLIC = """127.0.0.1 0.0.0.0 10.1.2.3 172.16.0.1 192.168.0.1 169.254.0.1 100.64.0.1 224.0.0.1
    255.255.255.255 :: ::1 fd00::1 fe80::1 ff0e::1 ::ffff:10.0.0.1 64:ff9b::a00:1 2002:a00:1::
    2001::1 2001:db8::1"""


def test_only_public_addresses_pass_and_only_by_https():
    assert [each for each in NOT_PUBLIC.split() if public_http.may_dial(each, "https", ())] == []
    for address in ("93.184.216.34", "2606:2800:220:1::1"):
        assert public_http.may_dial(address, "https", ())
        assert not public_http.may_dial(address, "http", LOOPBACK)
    assert public_http.may_dial("10.1.2.3", "http", [ip_network("10.1.0.0/16")])


@pytest.mark.parametrize(
    "url",
    [
        *("", "a.test/x", "ftp://a.test", "http://a.test", "https://u:p@a.test", "https://[::1]/"),
        *("https://a.test:99999", "https://a.test/\0", "https://127.0.0.1/", "https:///x"),
    ],
)
def test_an_address_that_can_never_work_is_refused(url):
    with pytest.raises(UsageError):
        public_http.checked_url(url, ())


@pytest.fixture
def server(monkeypatch, tmp_path):
    """Has a certificate for hooks.test. Every name leads to it, and is noted in `looked_up`."""
    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("hooks.test").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))
    with stand_in(tls) as running:
        running.replies["/hook"], running.looked_up = (204, {}, b""), []

        def look_up(host, port, *arguments, **options):
            running.looked_up.append(host)
            return [(socket.AF_INET, socket.SOCK_STREAM, 0, "", running.server_address)]

        monkeypatch.setattr(socket, "getaddrinfo", look_up)
        yield running


def test_the_checked_address_is_the_one_dialled(server):
    public_http.post(f"https://hooks.test:{server.server_port}/hook?a=1", b"hi", {}, LOOPBACK)
    assert server.requests == [("/hook?a=1", b"hi")]
    assert server.looked_up == ["hooks.test", "127.0.0.1"]
    assert server.headers[0]["Host"] == f"hooks.test:{server.server_port}"


@pytest.mark.parametrize(
    ("host", "allowed", "why"), [("hooks.test", (), "public"), ("other.test", LOOPBACK, "SSLError")]
)
def test_a_private_address_or_a_wrong_certificate_gets_nothing(server, host, allowed, why):
    with pytest.raises(PostboxError, match=why):
        public_http.post(f"https://{host}:{server.server_port}/hook", b"hi", {}, allowed)
    assert server.requests == []
