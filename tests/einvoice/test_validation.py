"""Broken XML is caught, and a validator that cannot run never passes anything."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from clerkwell.errors import Fault
from tests.einvoice.documents import FORMATS, document
from tools_mcp.einvoice import artefacts, schematron, validate, validation, warm_up, xml_for

GOOD = xml_for(document(), "factur-x")
WRONG_TOTAL = GOOD.replace(b">107.10<", b">107.11<")


def verdict(xml, format="factur-x"):
    try:
        validate(xml, format)
    except Fault as fault:
        return fault.code
    return "valid"


@pytest.fixture
def own_saxon(monkeypatch):
    saxon = schematron.Saxon()
    monkeypatch.setattr(validation, "saxon", saxon)
    yield saxon
    saxon.stop()


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize(
    ("old", "new", "finding"),
    [
        (b">107.10<", b">107.11<", r"\[BR-CO-15\] Invoice total amount with VAT"),
        (b">107.10<", b">much<", r"\[XSD\] .*'much'"),
        (b"C62", b"seat", "unitCode|BR-CL-23"),
        (b"Team plan", b"Team <plan", r"\[XML\]"),
        (b"?>", b"?><!DOCTYPE x>", "DOCTYPE"),
    ],
)
def test_broken_xml_is_caught_and_explained(format, old, new, finding):
    with pytest.raises(Fault, match=finding) as caught:
        validate(xml_for(document(), format).replace(old, new), format)

    assert caught.value.code == "invalid_einvoice"


def test_one_format_does_not_pass_as_another():
    assert verdict(GOOD, "peppol") == verdict(xml_for(document(), "peppol")) == "invalid_einvoice"
    assert verdict(xml_for(document(), "peppol"), "xrechnung") == "invalid_einvoice"


@pytest.mark.parametrize(
    "command",
    [
        ["/no/such/python"],
        [sys.executable, "-S", schematron.COMMAND[-1]],  # Without site-packages, so without saxonche.
        [sys.executable, "-c", "print('nonsense')"],
    ],
)
def test_saxon_that_cannot_run_stops_the_issue(command, own_saxon, monkeypatch):
    monkeypatch.setattr(schematron, "COMMAND", command)

    assert verdict(GOOD) == "validator_unavailable"


def test_saxon_that_hangs_is_ended(own_saxon, monkeypatch):
    monkeypatch.setattr(schematron, "COMMAND", [sys.executable, "-c", "import signal; signal.pause()"])
    monkeypatch.setattr(schematron, "PATIENCE", 0.01)

    assert verdict(GOOD) == "validator_unavailable"


@pytest.mark.parametrize(
    "rules", ["damaged", '<report xmlns:xsl="http://www.w3.org/1999/XSL/Transform" xsl:version="2.0"/>']
)
def test_rules_that_are_damaged_or_check_nothing_stop_the_issue(rules, own_saxon, tmp_path, monkeypatch):
    (tmp_path / "rules.xslt").write_text(rules)
    monkeypatch.setattr(validation, "_CII_RULES", str(tmp_path / "rules.xslt"))

    assert verdict(GOOD) == "validator_unavailable"


def test_a_missing_package_stops_the_issue(monkeypatch):
    monkeypatch.setattr(artefacts, "find_spec", lambda name: None)

    assert verdict(GOOD) == "validator_unavailable"


def test_saxon_is_started_again_after_it_died(own_saxon):
    warm_up()
    own_saxon._child.kill()
    own_saxon._child.wait()

    assert [verdict(GOOD), verdict(WRONG_TOTAL)] == ["valid", "invalid_einvoice"]


def test_an_interrupted_call_leaves_no_answer_for_the_next(own_saxon, monkeypatch):
    def interrupt(pipe):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(schematron.pickle, "load", interrupt)
        validate(GOOD, "factur-x")

    assert verdict(WRONG_TOTAL) == "invalid_einvoice"


def test_threads_get_their_own_verdicts():
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(verdict, [GOOD, WRONG_TOTAL] * 8)) == ["valid", "invalid_einvoice"] * 8


def test_a_forked_worker_has_its_own_saxon_and_never_loads_it_in_process():
    program = """
import os, sys
from tests.einvoice.test_validation import GOOD, schematron, verdict
assert verdict(GOOD) == "valid"
parents = schematron.saxon._child.pid
if not os.fork():
    sys.exit(verdict(GOOD) != "valid" or schematron.saxon._child.pid == parents)
assert os.wait()[1] == 0
assert verdict(GOOD) == "valid" and schematron.saxon._child.pid == parents
assert not {"saxonche", "facturx"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", program], check=True, cwd=Path(__file__).parents[2])
