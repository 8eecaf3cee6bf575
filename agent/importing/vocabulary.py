"""What other tools, and people, call the fields and their values."""

import tomllib
from functools import cache, lru_cache
from importlib.resources import files

from clerkwell.billing.fields import Model
from clerkwell.billing.names import fold

Lists = dict[str, list[str]]


class Layout(Model):
    title: str
    kind: str
    known_by: list[str]
    columns: Lists = {}
    keep: Lists = {}
    gross: Lists = {}


class Vocabulary(Model):
    names: dict[str, Lists]
    continued: Lists
    doubtful: dict[str, Lists]
    layouts: list[Layout]
    words: dict[str, Lists]


@cache
def vocabulary() -> Vocabulary:
    return Vocabulary(**tomllib.loads((files(__package__) / "headers.toml").read_text(encoding="utf-8")))


@lru_cache(4096)
def squeezed(text: str) -> str:
    """The same for "Discount %", "discount_percent" and "*DiscountPercent"."""
    return fold(text.replace("%", " percent").replace("#", " number")).replace(" ", "") or text.strip()
