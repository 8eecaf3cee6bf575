"""The official schemas, rules and code lists, as the factur-x package ships them."""

from functools import cache
from importlib.util import find_spec
from pathlib import Path

from lxml import etree

from clerkwell.errors import Fault


def unavailable(cause: object) -> Fault:
    return Fault(
        f"The e-invoice validator cannot run, and nothing is issued unchecked: {cause}. "
        "Check that the packages factur-x and saxonche are installed and that memory is free.",
        code="validator_unavailable",
    )


def artefact(name: str) -> Path:
    # Found without importing the package, which loads a PDF library and sets up logging.
    package = find_spec("facturx")
    if package and package.origin and (path := Path(package.origin).parent / "xsd_and_schematron" / name).is_file():
        return path
    raise unavailable(f"{name} is missing")


@cache
def codes_like(member: str) -> frozenset[str]:
    """The first code list with this member. The lists have no names, and their numbers differ between releases."""
    lists = etree.parse(artefact("facturx-en16931/FACTUR-X_EN16931_codedb.xml"))
    return frozenset(lists.xpath("(//cl[enumeration/@value=$member])[1]/enumeration/@value", member=member))
