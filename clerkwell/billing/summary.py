"""A document in brief, for programs: the data part of its artifact."""

import re
from typing import Any

from clerkwell.billing.document import Document

_LINE = {"sku", "description", "quantity", "unit", "unit_price", "discount_percent", "net", "vat_category", "vat_rate"}
_PLAIN = {"kind", "number", "preview", "language", "issue_date", "due_date", "period", "buyer_reference", "currency"}
_LISTED = {"allowances", "entries", "decisions", "local_tax", "e_invoice"}


def summary_of(document: Document) -> dict[str, Any]:
    fields: dict[str, Any] = dict.fromkeys(_PLAIN | _LISTED, True) | {"lines": {"__all__": _LINE}}
    totals = document.totals.model_dump(mode="json")
    references = {name: getattr(document, name) for name in ("corrects", "replaces", "from_quote")}
    return document.model_dump(mode="json", include=fields) | {
        **{name: reference and reference.number for name, reference in references.items()},
        "account": document.buyer.id,
        "account_name": document.buyer.name,
        "net": totals["tax_exclusive"],
        "tax": totals["tax_total"],
        "total": totals["tax_inclusive"],
        "payable": totals["payable"],
        "vat_breakdown": totals["vat_breakdown"],
    }


def headline(summary: dict[str, Any]) -> str:
    kind = summary["kind"].replace("_", " ")
    name = f"Preview of the {kind}" if summary["preview"] else f"{kind.capitalize()} {summary['number'] or ''}".strip()
    before = " (issued before)" if summary.get("existing") else ""
    return f"{name}{before} for {summary['account_name']}: {summary['total']} {summary['currency']}."


def file_stem(document: Document) -> str:
    name = (
        document.number
        or f"{document.kind}-{document.buyer.id}-{'preview' if document.preview else document.issue_date}"
    )
    return re.sub(r"[^A-Za-z0-9+_-]+", "-", name)
