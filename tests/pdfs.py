"""Reading PDFs as their recipients do."""

import io
import json
import os
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pypdfium2
from pyhanko.pdf_utils.reader import PdfFileReader
from pyhanko.sign.validation import validate_pdf_signature
from pyhanko.sign.validation.status import SignatureCoverageLevel
from pyhanko_certvalidator import ValidationContext

from clerkwell.conda import installed


def pages_of(pdf: bytes) -> list[str]:
    """Each page's text, with every run of white space, line ends and no-break spaces too, as one plain space."""
    with pypdfium2.PdfDocument(pdf) as document:
        texts = [page.get_textpage().get_text_bounded() for page in document]
    return [
        " ".join(text.replace("\x02", "-").split()) for text in texts
    ]  # PDFium's mark for a hyphen at a line's end.


def text_of(pdf: bytes) -> str:
    return "\n".join(pages_of(pdf))


def attachment_of(pdf: bytes, name: str) -> bytes | None:
    with pypdfium2.PdfDocument(pdf) as document:
        attachments = (document.get_attachment(index) for index in range(document.count_attachments()))
        return next((bytes(each.get_data()) for each in attachments if each.get_name() == name), None)


def signature_status(pdf: bytes):
    """pyHanko's findings on the last signature, taking its certificate on trust; None if there is no signature."""
    signatures = PdfFileReader(io.BytesIO(pdf)).embedded_signatures
    if not signatures:
        return None
    trust = ValidationContext(trust_roots=[signatures[-1].signer_cert])
    with ThreadPoolExecutor(1) as own_thread:  # An async test already runs an event loop.
        return own_thread.submit(validate_pdf_signature, signatures[-1], trust).result()


def signature_is_intact(pdf: bytes) -> bool:
    status = signature_status(pdf)
    return bool(status and status.intact and status.valid and status.coverage == SignatureCoverageLevel.ENTIRE_FILE)


def verapdf_failures(pdfs: dict[str, bytes], flavour: str) -> dict[str, list[str]]:
    """The rules that each PDF breaks; those that pass are left out. Flavours: "3b", "3a", "ua1", or "0" for all that
    a file claims. Java starts slowly, so pass a batch."""
    prefix = installed("verapdf", "verapdf", "openjdk")
    java = {"JAVA_HOME": str(prefix / "lib/jvm"), "JAVA_OPTS": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Xshare:auto"}
    environment = os.environ | java | {"PATH": f"{prefix / 'bin'}{os.pathsep}{os.environ['PATH']}"}
    with tempfile.TemporaryDirectory() as folder:
        names = {f"{place}.pdf": name for place, name in enumerate(pdfs)}
        for file, name in names.items():
            Path(folder, file).write_bytes(pdfs[name])
        command = [prefix / "bin/verapdf", "--format", "json", "--flavour", flavour, *names]
        run = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, check=False)
    assert run.stdout.startswith("{"), f"veraPDF did not run: {run.stdout}{run.stderr}"
    jobs = {names[Path(job["itemDetails"]["name"]).name]: job for job in json.loads(run.stdout)["report"]["jobs"]}
    return {name: broken for name in pdfs if (broken := _broken_rules(jobs[name]))}


def _broken_rules(job):
    if not job.get("validationResult"):
        return [f"Not validated: {job.get('taskException')}"]
    rules = (rule for result in job["validationResult"] for rule in result["details"]["ruleSummaries"])
    return [f"{rule['specification']} {rule['clause']}-{rule['testNumber']}: {rule['description']}" for rule in rules]
