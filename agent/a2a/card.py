"""The Agent Card, signed, and the key that verifies it."""

import hashlib
from functools import cache
from importlib.metadata import version
from typing import Any

from a2a.types import a2a_pb2 as a2a
from a2a.utils.signing import create_agent_card_signer
from cryptography.hazmat.primitives.serialization import load_pem_private_key
from google.protobuf.json_format import ParseDict
from jwt.algorithms import ECAlgorithm

from agent.a2a.incoming import FILE_MODES, INPUT_MODES
from agent.planner.skills import SKILLS
from clerkwell.callers import Caller
from clerkwell.keys import read_key
from clerkwell.settings import seller_named, settings
from clerkwell.tasks.request import Request

JSON_RPC_PATH = "/a2a"
REST_PATH = "/a2a/rest"
KEYS_PATH = "/.well-known/jwks.json"


@cache
def public_card() -> a2a.AgentCard:
    return _signed(_card())


def extended_card(caller: Caller) -> a2a.AgentCard:
    """For whom this caller's documents are made, and only the skills that it can use without a grant."""
    seller, card = seller_named(caller.seller), _card()
    card["provider"] = {"organization": seller.name, "url": settings().public_url}
    card["description"] += f" Here it issues for {seller.name}, and {caller.name} is its {caller.role}."
    if caller.account:
        card["description"] += f" This token is for the account {caller.account} only."
    kinds = {*(caller.kinds or SKILLS)} - {"bill_run"}
    kinds |= {"bill_run"} if "invoice" in kinds and not caller.account else set()
    card["skills"] = [skill for skill in card["skills"] if skill["id"] in kinds]
    return _signed(card)


@cache
def public_keys() -> dict[str, list[dict[str, Any]]]:
    key = load_pem_private_key(read_key("card.pem"), password=None).public_key()
    jwk = ECAlgorithm.to_jwk(key, as_dict=True)  # type: ignore[call-overload]
    kid = hashlib.sha256(f"{jwk['x']}{jwk['y']}".encode()).hexdigest()[:16]
    return {"keys": [jwk | {"kid": kid, "alg": "ES256", "use": "sig"}]}


def _card() -> dict[str, Any]:
    base = settings().public_url
    addresses = {"JSONRPC": base + JSON_RPC_PATH, "HTTP+JSON": base + REST_PATH, "GRPC": settings().grpc_address}
    typed_request = {
        "uri": "urn:clerkwell:typed-request:1",
        "description": "In place of words, a data part may hold a request that fits this JSON Schema.",
        "params": {"schema": Request.model_json_schema()},
    }
    return {
        "name": "Clerkwell",
        "description": "Makes billing documents from words or a typed request, and asks when a fact is missing.",
        "version": version("clerkwell"),
        "supportedInterfaces": [
            {"url": url, "protocolBinding": binding, "protocolVersion": protocol}
            for protocol in ("1.0", "0.3")
            for binding, url in addresses.items()
        ],
        "capabilities": {
            "streaming": True,
            "pushNotifications": True,
            "extendedAgentCard": True,
            "extensions": [typed_request],
        },
        "defaultInputModes": [*INPUT_MODES, *FILE_MODES],
        "defaultOutputModes": ["application/json", "application/pdf", "application/xml", "text/markdown", "text/plain"],
        "skills": [
            {"id": id, "name": name, "description": description, "examples": examples, "tags": ["billing", id]}
            for id, (name, description, examples) in SKILLS.items()
        ],
        **_security(),
    }


def _security() -> dict[str, Any]:
    """Any one kind of token will do. A client certificate, where one is demanded, comes on top of it."""
    schemes: dict[str, Any] = {
        "bearer": {"httpAuthSecurityScheme": {"scheme": "bearer", "description": "From `clerkwell token create`."}},
        "adcp": {
            "apiKeySecurityScheme": {"location": "header", "name": "x-adcp-auth", "description": "The same token."}
        },
    }
    if oidc := settings().oidc:
        schemes["oidc"] = {"openIdConnectSecurityScheme": {"openIdConnectUrl": oidc.discovery_url}}
        if oidc.token_url:
            schemes["oauth2"] = {"oauth2SecurityScheme": {"flows": {"clientCredentials": {"tokenUrl": oidc.token_url}}}}
    tls = settings().tls
    certificate: dict[str, Any] = (
        {"mtls": {"mtlsSecurityScheme": {"description": "A client certificate."}}} if tls and tls.client_ca else {}
    )
    requirements: list[Any] = [{"schemes": {name: {} for name in (each, *certificate)}} for each in schemes]
    return {"securitySchemes": schemes | certificate, "securityRequirements": requirements}


def _signed(card: dict[str, Any]) -> a2a.AgentCard:
    kid, jku = public_keys()["keys"][0]["kid"], settings().public_url + KEYS_PATH
    sign = create_agent_card_signer(read_key("card.pem"), {"alg": "ES256", "typ": "JOSE", "kid": kid, "jku": jku})
    return sign(ParseDict(card, a2a.AgentCard()))
