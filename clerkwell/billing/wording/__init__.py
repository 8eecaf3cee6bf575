"""The sentences that billing puts on a document, one file a language."""

import tomllib
from collections.abc import Mapping
from functools import cache
from importlib.resources import files

from clerkwell.billing.fields import Language


@cache
def phrases(language: Language) -> Mapping[str, str]:
    return tomllib.loads((files(__name__) / f"{language}.toml").read_text("utf-8"))


def say(language: Language, key: str, **values: object) -> str:
    return phrases(language)[key].format_map(values)
