"""PAdES signatures: proof of who issued a PDF, and that nobody has changed it since."""

import asyncio
import io
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import httpx
from asn1crypto import cms, tsp
from asn1crypto import pkcs12 as asn1_pkcs12
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec, padding, rsa
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption
from cryptography.hazmat.primitives.serialization.pkcs12 import (
    load_key_and_certificates,
    serialize_key_and_certificates,
)
from pyhanko.keys import load_certs_from_pemder_data
from pyhanko.pdf_utils.incremental_writer import IncrementalPdfFileWriter
from pyhanko.sign import fields, signers
from pyhanko.sign.timestamps.api import TimeStamper
from pyhanko_certvalidator.registry import SimpleCertificateStore

from clerkwell.errors import Fault, InvalidInput, Unavailable

_DOCUMENT_SIGNING = x509.ObjectIdentifier("1.3.6.1.5.5.7.3.36")  # RFC 9336.
_ADOBE_AUTHENTIC_DOCUMENTS = x509.ObjectIdentifier("1.2.840.113583.1.1.5")  # Acrobat looks for this one instead.
_VALID_FOR = timedelta(days=20 * 365)  # Ten years of issuing, and ten of keeping the last invoice.
_LONGEST_COMMON_NAME = 64  # Bytes; RFC 5280.
_TIMESTAMP_SECONDS = 10
_ROOM_FOR_SIGNATURE = 2_000  # Bytes, beside the certificates.
_ROOM_FOR_TIMESTAMP = 12_000


def make_identity(common_name: str) -> bytes:
    """A new key with a self-signed certificate for signing documents, as PKCS#12 without a password."""
    key = ec.generate_private_key(ec.SECP256R1())
    shortened = common_name.encode()[:_LONGEST_COMMON_NAME].decode(errors="ignore")
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, shortened)])
    start = datetime.now(UTC) - timedelta(days=1)  # A reader's clock may be behind ours.
    usage = x509.KeyUsage(
        digital_signature=True,
        content_commitment=True,
        key_encipherment=False,
        data_encipherment=False,
        key_agreement=False,
        key_cert_sign=False,
        crl_sign=False,
        encipher_only=False,
        decipher_only=False,
    )
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), x509.random_serial_number())
        .not_valid_before(start)
        .not_valid_after(start + _VALID_FOR)
        .add_extension(x509.BasicConstraints(ca=False, path_length=None), critical=True)
        .add_extension(usage, critical=True)
        .add_extension(x509.ExtendedKeyUsage([_DOCUMENT_SIGNING, _ADOBE_AUTHENTIC_DOCUMENTS]), critical=False)
        .add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), critical=False)
        .sign(key, hashes.SHA256())
    )
    return serialize_key_and_certificates(None, key, certificate, None, NoEncryption())


class PdfSigner:
    """Make one for each certificate and keep it. Threads may share it."""

    def __init__(self, pkcs12: bytes, password: str | None = None, timestamp_url: str | None = None) -> None:
        key, self._certificate, chain = _opened(pkcs12, password)
        if problem := _out_of_date(self._certificate):
            raise InvalidInput(problem)
        certificates = [each.public_bytes(Encoding.DER) for each in (self._certificate, *chain)]
        self._key = _HeldKey(key, certificates)
        self._timestamps = _TimestampService(timestamp_url) if timestamp_url else None
        # Left to find the size itself, pyHanko signs twice and asks for two timestamps. It counts hex digits.
        room = sum(map(len, certificates)) * 2 + _ROOM_FOR_SIGNATURE + (_ROOM_FOR_TIMESTAMP if timestamp_url else 0)
        self._reserved = 2 * room

    def sign(self, pdf: bytes) -> bytes:
        """The PDF with an invisible signature appended. A visible stamp would break PDF/A."""
        if problem := _out_of_date(self._certificate):  # A process can outlive its certificate.
            raise Fault(problem, code="expired_certificate")
        with ThreadPoolExecutor(1) as own_thread:  # The caller's thread may already run an event loop.
            return own_thread.submit(asyncio.run, self._signed(pdf)).result()

    async def _signed(self, pdf: bytes) -> bytes:
        signature = signers.PdfSignatureMetadata("Signature", "sha256", subfilter=fields.SigSeedSubFilter.PADES)
        # PDF/UA wants a readable name on every field.
        field = fields.SigFieldSpec("Signature", readable_field_name="Signature")
        signer = signers.PdfSigner(signature, self._key, timestamper=self._timestamps, new_field_spec=field)
        signed = io.BytesIO(pdf)
        await signer.async_sign_pdf(_MetadataKeeper(signed), bytes_reserved=self._reserved, in_place=True)
        return signed.getvalue()


class _MetadataKeeper(IncrementalPdfFileWriter):
    def _update_meta(self) -> None:
        """Left alone, pyHanko rewrites the XMP and renames the `fx` prefix, which Factur-X prescribes."""


_Key = ec.EllipticCurvePrivateKey | rsa.RSAPrivateKey


class _HeldKey(signers.Signer):
    """pyHanko's own signer parses its key for every signature, which for RSA takes longer than all the rest."""

    def __init__(self, key: _Key, certificates: list[bytes]) -> None:
        own, *chain = (parsed for each in certificates for parsed in load_certs_from_pemder_data(each))
        store = SimpleCertificateStore()
        store.register_multiple(chain)
        super().__init__(signing_cert=own, cert_registry=store)
        self._key = key

    async def async_sign_raw(self, data: bytes, digest_algorithm: str, dry_run: bool = False) -> bytes:
        if isinstance(self._key, rsa.RSAPrivateKey):
            return self._key.sign(data, padding.PKCS1v15(), hashes.SHA256())
        return self._key.sign(data, ec.ECDSA(hashes.SHA256()))


class _TimestampService(TimeStamper):
    """An RFC 3161 service. Its messages name the host only, since the URL may hold a password."""

    def __init__(self, url: str) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        try:
            self._url = httpx.URL(url)
        except httpx.InvalidURL:
            self._url = httpx.URL()
        if self._url.scheme not in ("http", "https") or not self._url.host:
            raise InvalidInput("`timestamp_url` is no http or https address.")
        self._client = httpx.Client(timeout=_TIMESTAMP_SECONDS, headers={"Content-Type": "application/timestamp-query"})

    async def async_request_tsa_response(self, req: tsp.TimeStampReq) -> tsp.TimeStampResp:
        return tsp.TimeStampResp.load(self._client.post(self._url, content=req.dump()).raise_for_status().content)

    async def async_timestamp(self, message_digest: bytes, md_algorithm: str) -> cms.ContentInfo:
        try:
            token = await super().async_timestamp(message_digest, md_algorithm)
            stamped = token["content"]["encap_content_info"]["content"].parsed["message_imprint"]["hashed_message"]
        except httpx.HTTPStatusError as error:
            raise self._failure(f"answered with status {error.response.status_code}") from error
        except httpx.HTTPError as error:
            raise self._failure("cannot be reached") from error
        except (OSError, ValueError, TypeError, KeyError) as error:
            raise self._failure("refused, or sent something that is no timestamp") from error
        if stamped.native != message_digest:
            raise self._failure("sent a timestamp for other data")
        return token

    def _failure(self, what: str) -> Unavailable:
        return Unavailable(f"The timestamp service at {self._url.host} {what}.")


def _opened(pkcs12: bytes, password: str | None) -> tuple[_Key, x509.Certificate, list[x509.Certificate]]:
    try:
        key, certificate, chain = load_key_and_certificates(pkcs12, password.encode() if password else None)
    except ValueError as error:
        if not _is_pkcs12(pkcs12):
            raise InvalidInput("The signing certificate is no PKCS#12 file. Export it as .p12 or .pfx.") from error
        problem = "is wrong" if password else "is missing"
        raise InvalidInput(f"The password of the signing certificate {problem}. Set `password` to it.") from error
    if key is None or certificate is None:
        raise InvalidInput("The PKCS#12 file must hold both the signing certificate and its private key.")
    if not isinstance(key, _Key):
        raise InvalidInput("The signing certificate's key must be RSA or ECDSA; PDF readers know no other.")
    return key, certificate, chain


def _is_pkcs12(content: bytes) -> bool:
    try:
        return bool(asn1_pkcs12.Pfx.load(content)["version"].native == "v3")
    except (ValueError, TypeError):
        return False


def _out_of_date(certificate: x509.Certificate) -> str | None:
    start, end, now = certificate.not_valid_before_utc, certificate.not_valid_after_utc, datetime.now(UTC)
    if now > end:
        return f"The signing certificate expired on {end:%Y-%m-%d}. Set `certificate` to a current one."
    if now < start:
        return f"The signing certificate is not valid before {start:%Y-%m-%d}. Set `certificate` to a current one."
    return None
