"""Furnishes a home: its settings file, its keys and, for a trial, a sample company."""

import secrets
import tempfile
from collections.abc import Callable
from importlib.resources import files
from pathlib import Path

from agent.embedded.server import write_private
from clerkwell.errors import Conflict
from clerkwell.keys import KeyName, key_path
from clerkwell.locks import locked
from clerkwell.settings import FILE_NAME, home, seller_named, settings

SAMPLE_SELLER = "lindenhof"
_SAMPLE = files(__package__) / "sample"


def write_settings() -> bool:
    """False if the home has settings already."""
    return _add(FILE_NAME, (files(__package__) / FILE_NAME).read_bytes())


def make_missing_keys() -> None:
    makers: dict[KeyName, Callable[[], bytes]] = {
        "secret": lambda: secrets.token_bytes(32),
        "card.pem": _card_key,
        "signing.p12": _signing_identity,
    }
    if all(key_path(name).exists() for name in makers):
        return
    folder = key_path("secret").parent
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with locked(folder / ".lock"):
        for name, make in makers.items():
            if not key_path(name).exists():
                write_private(key_path(name), make())


def write_sample_settings() -> None:
    if not _add(FILE_NAME, (_SAMPLE / FILE_NAME).read_bytes()) and list(settings().sellers) != [SAMPLE_SELLER]:
        raise Conflict(f"{home()} has settings of its own, and sample data must not mix with real. Use another --home.")
    _add("logo.svg", (_SAMPLE / "logo.svg").read_bytes())
    settings.cache_clear()


def import_sample() -> None:
    """Its charges lie in the latest September, so that "the September invoice" finds them in any year."""
    from agent.importing import import_file

    seller = seller_named(SAMPLE_SELLER)
    year = seller.today().year - (seller.today().month < 9)
    with tempfile.TemporaryDirectory() as folder:
        for kind in ("accounts", "products", "prices", "charges", "credits"):
            path = Path(folder, f"{kind}.csv")
            path.write_bytes((_SAMPLE / path.name).read_bytes().replace(b"YYYY", b"%d" % year))
            import_file(seller, kind, path)


def _add(name: str, content: bytes) -> bool:
    path = home() / name
    if path.exists():
        return False
    path.parent.mkdir(parents=True, exist_ok=True)
    write_private(path, content)
    return True


def _card_key() -> bytes:
    from cryptography.hazmat.primitives.asymmetric import ec
    from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

    return ec.generate_private_key(ec.SECP256R1()).private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())


def _signing_identity() -> bytes:
    from tools_mcp.signing import make_identity

    sellers = settings().seller
    return make_identity(sellers[0].name if len(sellers) == 1 else "Clerkwell")
