"""The guard on addresses. These tests only judge text: they open no connection, and look up no name."""

from ipaddress import IPv4Address, IPv6Address

import pytest
from hypothesis import given
from hypothesis import strategies as st

from clerkwell.errors import InvalidInput
from clerkwell.settings import Webhooks
from clerkwell.webhooks.targets import check_url, is_allowed

pytestmark = pytest.mark.usefixtures("home")

INWARD = [
    "0.0.0.0/8",
    "10.0.0.0/8",
    "100.64.0.0/10",
    "127.1.0.0/16",
    "169.254.0.0/16",
    "172.16.0.0/12",
    "192.168.0.0/16",
    "224.0.0.0/3",
]
inward = st.sampled_from(INWARD).flatmap(lambda network: st.ip_addresses(network=network))


@given(inward)
def test_an_inward_address_is_refused_in_every_wrapping(address):
    six_to_four = IPv6Address(0x2002 << 112 | int(address) << 80)
    for text in (address, f"::ffff:{address}", f"64:ff9b::{address}", f"::{address}", six_to_four):
        assert not is_allowed(str(text))


@given(
    st.sampled_from(["fc00::/7", "fe80::/10", "fec0::/10", "ff00::/8", "::/127"]).flatmap(
        lambda each: st.ip_addresses(network=each)
    )
)
def test_an_inward_ipv6_address_is_refused(address):
    assert not is_allowed(str(address))


def test_public_and_listed_addresses_pass():
    assert all(map(is_allowed, ("93.184.0.1", "2a00:1::1", "127.0.0.1", "::ffff:127.0.0.1")))


@pytest.mark.parametrize("host", ["127.0.0.2", "127.2", str(int(IPv4Address("127.0.0.2"))), "0x7f.0.0.2", "[::1]"])
def test_other_spellings_of_an_address_gain_nothing(host):
    with pytest.raises(InvalidInput, match="allow_hosts"):
        check_url(f"http://{host}/hook")


@pytest.mark.parametrize(
    "url",
    [
        "",
        "hook",
        "ftp://127.0.0.1/",
        "http:///x",
        "http://a:b@127.0.0.1/",
        "http://127.0.0.1:x/",
        "http://127.0.0.1/\r\nX: y",
    ],
)
def test_a_malformed_url_is_named(url):
    with pytest.raises(InvalidInput, match="no usable webhook URL"):
        check_url(url)


def test_by_default_retries_run_from_a_second_to_over_a_day():
    delays = Webhooks().retry_seconds

    assert (delays[0], delays == sorted(delays)) == (1, True)
    assert sum(delays) > 24 * 3600
