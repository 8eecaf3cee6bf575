"""The words that a document prints of its own: one file in `labels/` for each language."""

import tomllib
from decimal import Decimal
from functools import cache
from importlib.resources import files
from typing import Any

from babel import Locale

from clerkwell.billing.document import Document
from clerkwell.billing.fields import Language


@cache
def labels_in(language: Language) -> dict[str, Any]:
    return tomllib.loads(files("tools_mcp.rendering").joinpath("labels", f"{language}.toml").read_text("utf-8"))


def tax_labels(document: Document) -> dict[str, str]:
    """The tax's names, as the seller's country has them: German VAT is "USt." in Germany and "MWST" in Switzerland."""
    names: dict[str, dict[str, str]] = labels_in(document.language)["tax"]
    tax = document.tax_name or "vat"
    return names[tax] | names.get(f"{tax}_in_{document.seller.country}", {})


def unit_name(unit: str, quantity: Decimal, locale: Locale, labels: dict[str, Any]) -> str:
    """A common English unit in the document's language and the quantity's number; any other as it is given."""
    forms: list[str] | None = labels["units"].get(unit.casefold().removesuffix("s"))
    if forms is None:
        return unit
    one, several = forms
    return one if locale.plural_form(abs(quantity).normalize()) == "one" else several
