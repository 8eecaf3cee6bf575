"""The programs in examples/, run as their docstrings say."""

import os
import subprocess
import sys
from pathlib import Path

from agent.embedded.address import listens
from agent.embedded.server import free_port
from tests.clients import HTTP
from tests.homes import eventually, run
from tests.pdfs import signature_is_intact

EXAMPLES = Path(__file__).parents[2] / "examples"


def test_the_sales_agent_gets_its_invoice_and_the_subscriber_files_it(company, home, tmp_path):
    port, filed, saved = free_port(), tmp_path / "filed", tmp_path / "saved"
    filed.mkdir()
    saved.mkdir()
    words = ("webhooks", "add", f"http://127.0.0.1:{port}", "--type", "document.issued", "--seller", company.seller.id)
    variables = os.environ | {
        "WEBHOOK_SECRET": run(home, *words).stdout.strip(),
        "CLERKWELL_TOKEN": company.sales.token,
    }
    subscriber = subprocess.Popen(
        [sys.executable, EXAMPLES / "webhook_subscriber.py", str(port)], cwd=filed, env=variables
    )
    try:
        eventually(lambda: listens(port))
        assert HTTP.post(f"http://127.0.0.1:{port}", json={"type": "document.issued"}).status_code == 401
        request = "Produce the September 2026 invoice for Quay Labs"

        subprocess.run(
            [sys.executable, EXAMPLES / "sales_agent.py", company.url, request], cwd=saved, env=variables, check=True
        )

        pdf = (saved / f"{company.number(1)}.pdf").read_bytes()
        assert signature_is_intact(pdf)
        eventually(lambda: [each.read_bytes() for each in filed.iterdir()] == [pdf])
    finally:
        subscriber.terminate()
        subscriber.wait()
