"""VAT ids: their one normal form, their checksums, and finding them in a sentence."""

import re
import unicodedata

from stdnum.ch import uid
from stdnum.eu.vat import MEMBER_STATES
from stdnum.exceptions import InvalidChecksum, InvalidLength, ValidationError
from stdnum.util import get_cc_module

from clerkwell.errors import InvalidInput

# Countries whose ids begin with another code than their own. The first prefix is the one added when none is typed.
_PREFIXES = {"GR": ("EL",), "MC": ("FR",), "GB": ("GB", "XI"), "IM": ("GB",), "AX": ("FI",), "LI": ("CH",)}
_PREFIXES |= dict.fromkeys(("GP", "MQ", "RE", "GF", "YT"), ("FR",))
_ISSUERS = {"EL": "GR", "XI": "GB"}

VIES_PREFIXES = frozenset(code.upper() for code in MEMBER_STATES) - {"GR"} | {"EL"}
_PREFIXED = VIES_PREFIXES | {"GB", "CH", "NO"}
_OPENINGS = _PREFIXED | {"GR"}

# Loose on purpose: an id with a digit too few or too many must be found, so that its fault can be named.
_SHAPED = re.compile(
    r"(?:ATU|CHE|ES[A-Z]|FR[A-Z\d]{2}|(?!NO)[A-Z]{2})\d{7,13}"
    r"|CHE\d{8,10}(?:MWST|TVA|IVA)|NO\d{8,10}MVA|NL\d{8,10}B\d\d?|RO\d{4,6}"
    r"|(?:CY|ES[A-Z]?)\d{6,9}[A-Z]|IE\d[A-Z\d]\d{4,6}[A-Z]{1,2}"
)
_SEPARATORS = re.compile(r"[\s.,/\u2010-\u2015\u200b-\u200f-]")
_IBAN = re.compile(r"[A-Z]{2}\d\d(?: [A-Z\d]{4}){3}")
_PIECE = re.compile(r"[A-Za-z0-9]+")
_LONGEST = 18


def checked_vat_id(text: str, country: str | None) -> str:
    """The compact form with its prefix. `country` is that of the id's holder, if known."""
    typed = text.strip()
    number = _SEPARATORS.sub("", unicodedata.normalize("NFKC", typed)).upper()
    number = re.sub(r"^GR(?=\d)", "EL", number)
    shown = repr(typed[:40])
    expected = _PREFIXES.get(country, (country,)) if country else ()
    prefix = number[:2]
    if expected and prefix not in expected:
        if prefix in _PREFIXED and _SHAPED.fullmatch(number) and not _is_valid(expected[0], number):
            raise InvalidInput(
                f"{shown} is a VAT id of {_ISSUERS.get(prefix, prefix)}, but the address is in {country}."
            )
        prefix = expected[0]
        number = prefix + number
    elif not expected and prefix not in _PREFIXED:
        raise InvalidInput(f"{shown} needs its country's prefix, as in DE136695976.")
    if prefix not in _PREFIXED or (country == "LI" and len(number) == 7):
        return _foreign_tax_id(typed, str(country))
    try:
        return _validated(prefix, number[2:])
    except ValidationError as error:
        raise InvalidInput(f"{shown} is no VAT id of {_ISSUERS.get(prefix, prefix)}: {_cause(error)}.") from None


def find_vat_ids(text: str) -> list[str]:
    """Everything shaped like a VAT id, as it was typed, whether or not its checksum holds."""
    pieces = list(_PIECE.finditer(text))
    found, taken = [], 0
    for index, first in enumerate(pieces):
        if first.start() < taken or first[0][:2].upper() not in _OPENINGS or _IBAN.match(text, first.start()):
            continue
        if end := _end_of_id(text, pieces[index : index + _LONGEST]):
            found.append(text[first.start() : end])
            taken = end
    return found


def _end_of_id(text: str, pieces: list[re.Match[str]]) -> int | None:
    """Of the runs of pieces that have the shape, the longest valid one; or else the longest that is beyond doubt."""
    number, previous, end, doubtful, best = "", "", pieces[0].start(), False, None
    for piece in pieces:
        gap, part = text[end : piece.start()], piece[0]
        number, end = number + part.upper(), piece.end()
        if len(number) > _LONGEST or gap not in ("", " ", ".", "-", "\u00a0", "\u202f"):
            break
        doubtful |= part.isalpha() and not part.isupper()  # "un rabais de 1000000"
        doubtful |= gap == "-" and not number.startswith("CHE")  # "DE-2026-0001"
        doubtful |= len(previous) > 6 and part.isdigit()  # "DE123456789 30 days"
        previous = part
        valid = _is_valid(number[:2], number[2:])
        if _SHAPED.fullmatch(number) and (valid or not doubtful):
            best = max(best or (valid, end), (valid, end))
    return best[1] if best else None


def _validated(prefix: str, national: str) -> str:
    module = uid if prefix == "CH" else get_cc_module(_ISSUERS.get(prefix, prefix), "vat")
    if not (module and national.isascii() and national.isalnum()):
        raise ValidationError
    if prefix == "CH":  # The suffix only names the tax, in the reader's language.
        return module.validate("CHE" + re.sub("^(?:CH)?E|(?:MWST|TVA|IVA|TPV|VAT)$", "", national))
    if prefix == "NO":
        national = national.removesuffix("MVA") + "MVA"
    return prefix + module.validate(national)


def _is_valid(prefix: str, national: str) -> bool:
    try:
        return prefix in _PREFIXED and bool(_validated(prefix, national))
    except ValidationError:
        return False


def _foreign_tax_id(typed: str, country: str) -> str:
    """A country may have several kinds of id. Only one of the kind that we know can be shown to be wrong."""
    if module := get_cc_module(country, "vat"):
        try:
            module.validate(typed.upper().removeprefix(country))
        except InvalidChecksum as error:
            if not module.is_valid(typed):
                raise InvalidInput(f"{typed[:40]!r} is no tax id of {country}: {_cause(error)}.") from None
        except ValidationError:
            pass
    return typed


def _cause(error: ValidationError) -> str:
    if isinstance(error, InvalidChecksum):
        return "its checksum is wrong, so look for a mistyped character"
    return "its length is wrong" if isinstance(error, InvalidLength) else "its format is wrong"
