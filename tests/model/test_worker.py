"""A model's reading on its whole way, through a real worker."""

import tempfile
from pathlib import Path

from agent.embedded.server import free_port
from tests.clients import Client
from tests.homes import Service, write_settings
from tests.mocks.models import KEY, MockModel
from tests.model.desk import document, line
from tests.running.installations import furnish
from tests.samples import SELLER


def test_a_confirmed_reading_is_drafted_and_approved_like_any_other():
    with tempfile.TemporaryDirectory(prefix="clerkwell-") as folder, MockModel() as model:
        home = Path(folder)
        table = model.settings("anthropic") | {"api_key": None, "timeout_seconds": 120}
        write_settings(home, seller=[SELLER], model=table)
        with Service(home, "up", "--workers", 1, port=free_port(), model__api_key=KEY) as up:
            sales = Client(up.url, furnish(home, model=table))

            def confirmed(text, **quotes):
                model.answer = {"documents": [document("invoice", "Factura", "acme", **quotes)]}
                asked = sales.send(text)
                assert asked.text.startswith("A language model"), up.log
                return sales.answer(asked, {"confirm": True})

            issued = confirmed(
                "Factura acme: 3 Team plan, plazo 2 weeks", lines=[line("Team plan")], due="plazo 2 weeks"
            )
            assert issued.summary["net"] == "120.00"
            assert "language model mock-1" in issued.decided("reading")

            halved = confirmed(
                "Factura acme: 4 Team plan, rebaja 50%", lines=[line("Team plan")], discount="rebaja 50%"
            )
            assert halved.data["reason"] == "approval"

            model.mishap = "bad_key"
            assert sales.send("Extracto acme").data["code"] == "out_of_scope"
        assert "HTTP 401" in up.log
        assert KEY not in up.log
        assert "Traceback" not in up.log
