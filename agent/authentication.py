"""Who is calling: the same on every binding. Either one of our tokens, or a JWT from the configured issuer."""

from asyncio import to_thread
from collections.abc import Mapping
from functools import cache, partial
from typing import Any

import httpx
import jwt
from pydantic import ValidationError

from clerkwell.callers import Caller, Role
from clerkwell.errors import ClerkwellError, Forbidden, Unauthenticated, Unavailable, explain
from clerkwell.settings import Oidc, seller_named, settings
from clerkwell.store.database import reading
from clerkwell.store.tokens import PREFIX, caller_with

# Never a symmetric one: the issuer's public key would do as its secret.
_ALGORITHMS = ["RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "ES512", "EdDSA"]
_STRONGEST_FIRST: tuple[Role, ...] = ("admin", "approver", "requester", "feeder")


async def authenticate(headers: Mapping[str, str]) -> Caller:
    """Header names are in lower case."""
    scheme, _, bearer = headers.get("authorization", "").partition(" ")
    token = headers.get("x-adcp-auth") or (bearer if scheme.lower() == "bearer" else "")
    if not (token := token.strip().removeprefix("Bearer ")):
        raise Unauthenticated("Send a token, as `Authorization: Bearer TOKEN` or in x-adcp-auth.")
    oidc = settings().oidc
    caller = await (
        to_thread(_from_jwt, oidc, token) if oidc and not token.startswith(PREFIX) else to_thread(_from_store, token)
    )
    if caller is None or caller.seller not in settings().sellers:
        raise Unauthenticated("The token is unknown, or has been revoked.")
    return caller


def _from_store(token: str) -> Caller | None:
    with reading() as connection:
        return caller_with(connection, token)


def _from_jwt(oidc: Oidc, token: str) -> Caller:
    try:
        jwt.get_unverified_header(token)  # Mere junk must not make us call the issuer.
        key = _issuer_keys().get_signing_key_from_jwt(token)
        required: Any = {"require": ["exp", "iss", "aud"]}
        claims = jwt.decode(
            token, key.key, _ALGORITHMS, required, audience=oidc.audience, issuer=oidc.issuer, leeway=30
        )
    except jwt.PyJWKClientConnectionError as error:
        raise Unavailable("The token's issuer cannot be reached for its keys. Try again shortly.") from error
    except (jwt.PyJWTError, TypeError) as error:  # TypeError: an algorithm that does not go with the key.
        raise Unauthenticated(f"The token is not valid: {error}.") from None

    claim = partial(_claim, claims)
    given = _words(claim(oidc.role_claim)) or []
    roles = {oidc.roles.get(each) for each in given} if oidc.roles else set(given)
    if (role := next((each for each in _STRONGEST_FIRST if each in roles), None)) is None:
        raise Forbidden(f"The token's claim {oidc.role_claim!r} gives no role here.")
    try:
        seller = seller_named(str(claim(oidc.seller_claim)) if claim(oidc.seller_claim) else None).id
    except ClerkwellError:
        raise Forbidden(f"The token's claim {oidc.seller_claim!r} names no seller here.") from None
    limits = {"kinds": _words(claim(oidc.kinds_claim)), "account": claim(oidc.account_claim)}
    try:
        return Caller.model_validate({"seller": seller, "name": claim(oidc.name_claim), "role": role} | limits)
    except ValidationError as error:
        raise Forbidden(f"The token's claims will not do: {explain(error)}.") from None


def _claim(claims: Any, path: str) -> Any:
    """A claim's name may itself hold dots, as a URL does. Otherwise they lead into nested objects."""
    if not isinstance(claims, dict):
        return None
    outer, dot, inner = path.partition(".")
    return claims.get(path) if path in claims or not dot else _claim(claims.get(outer), inner)


def _words(claim: Any) -> list[str] | None:
    if claim is None:
        return None
    return [str(each) for each in claim] if isinstance(claim, list) else str(claim).replace(",", " ").split()


@cache
def _issuer_keys() -> jwt.PyJWKClient:
    oidc = settings().oidc
    assert oidc is not None
    try:
        url = oidc.jwks_url or httpx.get(oidc.discovery_url, timeout=5).raise_for_status().json()["jwks_uri"]
    except (httpx.HTTPError, ValueError, KeyError) as error:
        raise Unavailable("The token's issuer cannot be reached for its configuration. Try again shortly.") from error
    return jwt.PyJWKClient(url, timeout=5)
