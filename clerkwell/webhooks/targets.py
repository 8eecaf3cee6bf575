"""Where a webhook may go. Callers choose the address, so by default it must not lead into the operator's network."""

import socket
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from urllib.parse import urlsplit

from clerkwell.errors import InvalidInput
from clerkwell.settings import settings

FORBIDDEN = "A webhook cannot go to a private, loopback or link-local address, unless it is in allow_hosts."

_NAT64 = ip_network("64:ff9b::/96")


def is_trusted(host: str) -> bool:
    """The operator named this host, so it may resolve to any address."""
    return host.lower() in (each.lower() for each in settings().webhooks.allow_hosts)


def is_allowed(text: str) -> bool:
    """Whether an IP address is public, or in a network that the operator listed."""
    address = _unwrapped(ip_address(text))
    special = address.is_multicast or address.is_reserved or getattr(address, "is_site_local", False)
    for allowed in settings().webhooks.allow_hosts:
        with suppress(ValueError):  # A name.
            if address in ip_network(allowed, strict=False):
                return True
    return address.is_global and not special


def check_url(url: str) -> None:
    """Tells the caller at once. The check that counts is made on the very address that a delivery connects to."""
    try:
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0 or len(url) > 2000:
            raise ValueError("it must start with https:// or http://, and name a host")
        if parts.username or parts.password or not url.isprintable() or " " in url:
            raise ValueError("it must hold no password and no white space")
        parts.hostname.encode("idna")
    except ValueError as error:
        raise InvalidInput(f"That is no usable webhook URL: {error}.") from None
    if not is_trusted(parts.hostname):
        with suppress(socket.gaierror):  # It may resolve by the time there is something to deliver.
            places = socket.getaddrinfo(parts.hostname, None, type=socket.SOCK_STREAM)
            if not any(is_allowed(str(place[0])) for *_, place in places):
                raise InvalidInput(FORBIDDEN, code="forbidden_target")


def _unwrapped(address: IPv4Address | IPv6Address) -> IPv4Address | IPv6Address:
    """Some IPv6 addresses are only a way to reach an IPv4 one."""
    if isinstance(address, IPv4Address):
        return address
    if address in _NAT64:
        return IPv4Address(int(address) & 0xFFFFFFFF)
    return address.ipv4_mapped or address.sixtofour or address
