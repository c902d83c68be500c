"""Posts to an address that a user chose, which must not lead into the operator's own network."""

import socket
import ssl
from collections.abc import Mapping, Sequence
from ipaddress import IPv4Network, IPv6Address, IPv6Network, ip_address

import urllib3
from requests.utils import DEFAULT_CA_BUNDLE_PATH
from urllib3.util import Url, parse_url

from chalicelib.core.errors import PostboxError, UsageError

Networks = Sequence[IPv4Network | IPv6Network]

_SECONDS = 10
_PORTS = {"https": 443, "http": 80}
# The rest of IPv6 is private, or wraps an IPv4 address that may be.
_GLOBAL_UNICAST = IPv6Network("2000::/3")
_NOT_ALLOWED = (
    "A webhook must use HTTPS and lead to a public address, unless the operator lists the address"
    " in WEBHOOK_ALLOWED_NETWORKS."
)


def may_dial(address: str, scheme: str, allowed: Networks) -> bool:
    ip = ip_address(address)
    if any(ip in network for network in allowed):
        return True
    if isinstance(ip, IPv6Address) and (ip not in _GLOBAL_UNICAST or ip.sixtofour):
        return False
    return scheme == "https" and ip.is_global and not ip.is_multicast


def checked_url(text: str, allowed: Networks) -> Url:
    """Refuses what can be judged without looking the host's name up."""
    try:
        url = parse_url(text)
    except ValueError:
        url = Url()
    if url.scheme not in _PORTS or not url.host or url.auth or not text.isprintable():
        raise UsageError("A webhook's address looks like https://host/path, without a password.")
    try:
        is_possible = may_dial(url.host.strip("[]"), url.scheme, allowed)
    except ValueError:
        is_possible = url.scheme == "https" or bool(allowed)
    if not is_possible:
        raise UsageError(_NOT_ALLOWED)
    return url


def post(text: str, body: bytes, headers: Mapping[str, str], allowed: Networks) -> None:
    """Raises PostboxError unless the answer is 2xx. No message quotes the path, which is secret."""
    url = checked_url(text, allowed)
    scheme, host = str(url.scheme), str(url.host).strip("[]")
    port = url.port or _PORTS[scheme]
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        raise PostboxError("The host's name was not found.") from None
    addresses = [str(entry[4][0]) for entry in found if may_dial(str(entry[4][0]), scheme, allowed)]
    problem = _NOT_ALLOWED
    for address in addresses:
        try:
            with _pool(scheme, host, address, port) as pool:
                reply = pool.urlopen(
                    "POST",
                    url.request_uri,
                    body,
                    {**headers, "Host": str(url.netloc), "User-Agent": "Postbox"},
                    retries=False,
                    redirect=False,
                    timeout=_SECONDS,
                    preload_content=False,
                )
                reply.close()
        except urllib3.exceptions.ConnectTimeoutError:  # Also a refusal. Nothing was sent yet.
            problem = "No connection could be made."
        except urllib3.exceptions.HTTPError as error:
            raise PostboxError(f"The request failed with {type(error).__name__}.") from None
        else:
            if reply.status not in range(200, 300):
                raise PostboxError(f"The answer was HTTP {reply.status}.")
            return
    raise PostboxError(problem)


def _pool(scheme: str, host: str, address: str, port: int) -> urllib3.HTTPConnectionPool:
    """Dials the address that was checked. A second look-up, or a proxy, might find another."""
    if scheme == "http":
        return urllib3.HTTPConnectionPool(address, port)
    trusted = ssl.create_default_context()
    trusted.load_verify_locations(DEFAULT_CA_BUNDLE_PATH)
    return urllib3.HTTPSConnectionPool(address, port, ssl_context=trusted, server_hostname=host)
