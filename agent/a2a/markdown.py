"""A document's summary as Markdown, for callers that take no PDF."""

import re
from collections.abc import Sequence

from clerkwell.billing.summary import headline
from clerkwell.tasks.questions import Json

_LINE = {
    "description": "Description",
    "quantity": "Quantity",
    "unit_price": "Unit price",
    "vat_rate": "VAT %",
    "net": "Net",
}
_ENTRY = {"day": "Date", "kind": "Kind", "number": "Number", "amount": "Amount", "balance": "Balance"}
_FACTS = {
    "issue_date": "Date",
    "due_date": "Due",
    "corrects": "Corrects",
    "net": "Net",
    "tax": "Tax",
    "payable": "Payable",
}


def markdown_of(summary: Json) -> str:
    allowances = [each | {"description": each["reason"], "net": f"-{each['amount']}"} for each in summary["allowances"]]
    blocks = [
        f"# {_escaped(headline(summary).removesuffix('.'))}",
        _table(_LINE, summary["lines"] + allowances) or _table(_ENTRY, summary["entries"]),
        "\n".join(f"- {label}: {_escaped(summary[name])}" for name, label in _FACTS.items() if summary[name]),
        f"[Download the PDF]({summary['pdf_url']})",
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _table(columns: dict[str, str], rows: Sequence[Json]) -> str:
    cells = [
        list(columns.values()),
        ["---"] * len(columns),
        *([_escaped(row.get(name) or "") for name in columns] for row in rows),
    ]
    return "\n".join(f"| {' | '.join(row)} |" for row in cells) if rows else ""


def _escaped(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|&~!#])", r"\\\1", " ".join(text.split()))
