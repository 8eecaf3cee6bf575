"""The words that a document prints of its own: one file in `labels/` for each language."""

import tomllib
from decimal import Decimal
from functools import cache
from importlib.resources import files
from typing import Any

from babel import Locale

from clerkwell.billing.fields import Language


@cache
def labels_in(language: Language) -> dict[str, Any]:
    return tomllib.loads(files("tools_mcp.rendering").joinpath("labels", f"{language}.toml").read_text("utf-8"))


def unit_name(unit: str, quantity: Decimal, locale: Locale, labels: dict[str, Any]) -> str:
    """A common English unit in the document's language and the quantity's number; any other as it is given."""
    forms: list[str] | None = labels["units"].get(unit.casefold().removesuffix("s"))
    if forms is None:
        return unit
    one, several = forms
    return one if locale.plural_form(abs(quantity).normalize()) == "one" else several
