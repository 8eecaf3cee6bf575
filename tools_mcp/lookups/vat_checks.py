"""VAT ids checked with VIES, and the evidence kept."""

from datetime import timedelta
from functools import cache

import httpx
from sqlalchemy import func, insert, select

from clerkwell.settings import seller_named, settings
from clerkwell.store.database import reading, transaction
from clerkwell.store.tables import vat_checks
from tools_mcp.vies import VIES_URL, VatCheck, ask_vies

_TRUSTED_FOR = timedelta(days=1)


def check_vat_id(seller: str, vat_id: str) -> VatCheck:
    """Whether the EU's register knows this id. A confirmation from the last day stands."""
    latest = select(vat_checks.c.evidence).filter_by(seller=seller, vat_id=vat_id)
    latest = latest.where(vat_checks.c.checked_at > func.now() - _TRUSTED_FOR).order_by(vat_checks.c.checked_at.desc())
    with reading() as connection:
        evidence = connection.scalar(latest.limit(1))
    if evidence and (check := VatCheck.model_validate(evidence)).result == "valid":
        return check
    check = ask_vies(_client(), settings().vies_url or VIES_URL, vat_id, seller_named(seller).vat_id)
    with transaction() as connection:
        row = {"seller": seller, "vat_id": vat_id, "checked_at": check.checked_at, "evidence": check}
        connection.execute(insert(vat_checks), row)
    return check


@cache
def _client() -> httpx.Client:
    return httpx.Client()


TOOLS = (check_vat_id,)
