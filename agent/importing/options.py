"""What a person can say about a file that does not speak for itself."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Options:
    ignore: Sequence[str] = ()
    sheet: str | None = None
    encoding: str | None = None
    dates: Literal["dmy", "mdy", "ymd"] | None = None
    decimal: Literal["point", "comma"] | None = None
    percent: Literal["points", "fractions"] | None = None
    amounts: Literal["units", "cents"] | None = None
