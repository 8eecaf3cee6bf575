import asyncio
from datetime import UTC, datetime, timedelta
from unittest.mock import Mock

import pytest
from cryptography.hazmat.primitives.asymmetric import ec, rsa
from cryptography.hazmat.primitives.serialization import BestAvailableEncryption, NoEncryption, pkcs12

from clerkwell.errors import Fault, InvalidInput, Unavailable
from tests.mocks.timestamps import self_signed, timestamp_service
from tests.pdfs import signature_is_intact, signature_status, text_of
from tests.samples import document
from tools_mcp.signing import PdfSigner, make_identity


@pytest.fixture(scope="module")
def pdf(renderer):
    return renderer.render(document())


def identity(key=None, password=None, days_left=30, chain=None):
    key = key or ec.generate_private_key(ec.SECP384R1())
    encryption = BestAvailableEncryption(password) if password else NoEncryption()
    return pkcs12.serialize_key_and_certificates(None, key, self_signed(key, days_left=days_left), chain, encryption)


def test_a_signature_names_the_seller_and_leaves_the_pages_alone(signer, pdf):
    signed = signer.sign(pdf)

    assert signature_is_intact(signed)
    assert b"/ETSI.CAdES.detached" in signed
    assert signature_status(signed).signing_cert.subject.native["common_name"] == "Lindenhof Systems GmbH"
    assert text_of(signed) == text_of(pdf)


def test_any_change_shows(signer, pdf):
    signed = signer.sign(pdf)

    assert not signature_is_intact(pdf)
    assert not signature_is_intact(signed.replace(b"Lindenhof", b"Lindenhuf", 1))
    assert not signature_is_intact(signed + b"\n% more\n")


def test_signing_works_inside_a_running_event_loop(signer, pdf):
    async def sign():
        return signer.sign(pdf)

    assert signature_is_intact(asyncio.run(sign()))


def test_a_name_too_long_for_a_certificate_is_shortened(pdf):
    signed = PdfSigner(make_identity("x" + "ä" * 100)).sign(pdf)

    assert signature_status(signed).signing_cert.subject.native["common_name"] == "x" + "ä" * 31


def test_the_operators_rsa_certificate_signs_and_its_chain_goes_along(pdf):
    authority = self_signed(ec.generate_private_key(ec.SECP256R1()))
    own = identity(rsa.generate_private_key(65537, 2048), "pässword".encode(), chain=[authority])

    signed = PdfSigner(own, "pässword").sign(pdf)

    assert signature_is_intact(signed)
    assert authority.signature.hex().encode() in signed.lower()


@pytest.mark.parametrize(
    ("content", "password", "cause"),
    [
        (identity(password=b"right"), "wrong", "password .* is wrong"),
        (identity(password=b"right"), None, "password .* is missing"),
        (b"-----BEGIN CERTIFICATE-----", None, "no PKCS#12"),
        (b"", "secret", "no PKCS#12"),
        (identity(days_left=-1), None, "expired on"),
        (identity(days_left=400), None, "not valid before"),
        (
            pkcs12.serialize_key_and_certificates(
                None, ec.generate_private_key(ec.SECP256R1()), None, None, NoEncryption()
            ),
            None,
            "must hold both",
        ),
    ],
    ids=["wrong password", "no password", "PEM", "empty", "expired", "too early", "key alone"],
)
def test_an_unusable_certificate_is_refused_with_its_cause(content, password, cause):
    with pytest.raises(InvalidInput, match=cause):
        PdfSigner(content, password)


def test_a_certificate_that_expires_while_in_use_signs_no_more(pdf, monkeypatch):
    signer = PdfSigner(identity(days_left=1))
    monkeypatch.setattr("tools_mcp.signing.datetime", Mock(now=lambda _: datetime.now(UTC) + timedelta(days=2)))

    with pytest.raises(Fault, match="expired on"):
        signer.sign(pdf)


def test_a_timestamp_takes_one_request(pdf):
    with timestamp_service() as service:
        signed = PdfSigner(make_identity("Lindenhof"), timestamp_url=service.url).sign(pdf)

    stamp = signature_status(signed).timestamp_validity
    assert signature_is_intact(signed)
    assert stamp.intact and stamp.valid
    assert service.requests == 1


@pytest.mark.parametrize("behaviour", ["is_down", "refuses", "babbles", "stamps_other_data"])
def test_a_failing_timestamp_service_can_be_tried_again(pdf, behaviour):
    with timestamp_service() as service:
        signer = PdfSigner(make_identity("Lindenhof"), timestamp_url=service.url)
        service.behaviour = behaviour
        with pytest.raises(Unavailable, match="timestamp service"):
            signer.sign(pdf)

        service.behaviour = "grants"
        assert signature_is_intact(signer.sign(pdf))


def test_a_stopped_timestamp_service_is_named_without_its_password(pdf):
    with timestamp_service() as service:
        signer = PdfSigner(make_identity("Lindenhof"), timestamp_url=service.url.replace("//", "//me:secret@"))

    with pytest.raises(Unavailable, match=r"^The timestamp service at 127\.0\.0\.1 cannot be reached\.$"):
        signer.sign(pdf)


def test_a_timestamp_url_must_be_a_web_address():
    with pytest.raises(InvalidInput, match="timestamp_url"):
        PdfSigner(make_identity("Lindenhof"), timestamp_url="timestamps, please")
