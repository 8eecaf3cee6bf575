"""TLS and mutual TLS, on both ports."""

import ssl
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address

import grpc
import httpx
import pytest
from a2a.types import a2a_pb2 as a2a
from a2a.types.a2a_pb2_grpc import A2AServiceStub
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from agent.embedded.server import free_port
from tests.homes import Service, run


def self_signed(path):
    """A certificate for loopback and its key, in one file."""
    key, name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string(f"CN={path.stem}")
    now = datetime.now(UTC)
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1))
    builder = builder.add_extension(x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))]), False)
    pem = serialization.Encoding.PEM
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    path.write_bytes(builder.sign(key, hashes.SHA256()).public_bytes(pem) + private)
    return path


def test_with_a_client_authority_only_its_certificates_get_in(company, home, tmp_path):
    server, client, stranger = (self_signed(tmp_path / f"{name}.pem") for name in ("server", "client", "stranger"))
    tls = {"tls__certificate": server, "tls__key": server, "tls__client_ca": client}

    def over_https(identity):
        trust = ssl.create_default_context(cafile=server)
        if identity:
            trust.load_cert_chain(identity)
        return httpx.get(f"{url}/.well-known/agent-card.json", verify=trust, trust_env=False).json()

    def over_grpc(identity):
        credentials = grpc.ssl_channel_credentials(server.read_bytes(), *[identity and identity.read_bytes()] * 2)
        with grpc.secure_channel(card["supportedInterfaces"][2]["url"], credentials) as channel:
            metadata = [("x-adcp-auth", company.sales.token)]
            return A2AServiceStub(channel).ListTasks(a2a.ListTasksRequest(), metadata=metadata, timeout=30)

    with Service(home, "serve", port=free_port(), **tls) as door:
        url = f"https://127.0.0.1:{door.port}"
        card = over_https(client)
        assert card["supportedInterfaces"][0]["url"] == f"{url}/a2a"
        assert all("mtls" in each["schemes"] for each in card["securityRequirements"])
        assert over_grpc(client).total_size == 0
        run(home, "tasks", "list", "--url", url, "--ca", server, "--certificate", client, token=company.sales.token)
        for identity in (None, stranger):
            with pytest.raises(httpx.TransportError):
                over_https(identity)
            with pytest.raises(grpc.RpcError):
                over_grpc(identity)
