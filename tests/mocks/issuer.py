"""An OpenID Connect provider on loopback: discovery (OpenID Connect Discovery 1.0) and a key set (RFC 7517)."""

import json
import time

import jwt
from cryptography.hazmat.primitives.asymmetric import rsa
from jwt.algorithms import RSAAlgorithm

from tests.mocks.receiver import Receiver

AUDIENCE = "clerkwell"


class MockIssuer(Receiver):
    def __init__(self):
        super().__init__()
        self.key = rsa.generate_private_key(65537, 2048)

    def reply(self, path):
        documents = {
            "/.well-known/openid-configuration": {"issuer": self.url, "jwks_uri": f"{self.url}/keys"},
            "/keys": {
                "keys": [RSAAlgorithm.to_jwk(self.key.public_key(), as_dict=True) | {"kid": "one", "use": "sig"}]
            },
        }
        return (200, {}, json.dumps(documents[path]).encode()) if path in documents else (404, {}, b"")

    def token(self, key=None, algorithm="RS256", **claims):
        usual = {"iss": self.url, "aud": AUDIENCE, "sub": "crm", "exp": time.time() + 300}
        stated = {name: value for name, value in (usual | claims).items() if value is not None}
        return jwt.encode(stated, None if algorithm == "none" else key or self.key, algorithm, {"kid": "one"})
