"""The sellers of the shared home: for each profile, how many there are and how they differ from the sample."""

from importlib.resources import files

from tests.samples import SELLER

LOGO = files("agent.embedded") / "sample" / "logo.svg"
NO_APPROVALS = {"credit_notes": False, "net_above": 10**9, "discount_percent_above": 100}
OWN_NUMBERS = {
    "invoice": {"pattern": "R{year}/{number:05}", "first_number": 500},
    "quote": {"pattern": "Q-{number}"},
    "bill_run": {"pattern": "RUN-{year}-{number:03}"},
}
FRENCH = {
    "name": "Tilleul Systèmes",
    "street": "8 allée des Exemples",
    "postal_code": "69002",
    "city": "Lyon",
    "country": "FR",
    "vat_id": "FR96684482565",
    "legal_form": "SAS",
    "share_capital": "10 000 €",
    "registration": "RCS Lyon 684 482 565",
    "language": "fr",
    "timezone": "Europe/Paris",
}
SWISS = {
    "name": "Lindenhof Systeme AG",
    "postal_code": "8001",
    "city": "Zürich",
    "country": "CH",
    "vat_id": "CHE123456788",
    "registration": None,
    "iban": "CH9300762011623852957",
    "bic": None,
    "currency": "CHF",
    "language": "de",
}
AMERICAN = dict.fromkeys(("vat_id", "registration", "iban", "bic")) | {
    "name": "Linden Systems Inc.",
    "street": "8 Example Ave",
    "postal_code": "02110",
    "city": "Boston",
    "region": "MA",
    "country": "US",
    "currency": "USD",
    "paper": "Letter",
    "sales_tax": [{"region": "MA", "rate": "6.25", "supplies": ["goods"]}],
}

PROFILES = {
    "plain": (600, {}),
    "vies": (10, {"check_vies": True}),
    "impatient": (2, {"pause_days": 0.00001}),
    "trusting": (60, {"approval": NO_APPROVALS}),
    "peppol": (2, {"electronic_address": "9930:DE136695976"}),
    "moved": (2, {"billing_starts": "2026-09-10"}),
    "numbered": (4, {"numbering": OWN_NUMBERS}),
    "branded": (2, {"logo": str(LOGO), "accessible_pdf": True, "approval": NO_APPROVALS}),
    "small": (2, {"small_business": True, "vat_id": None, "tax_number": "232/123/45678"}),
    "french": (8, FRENCH | {"approval": NO_APPROVALS}),
    "swiss": (2, SWISS),
    "american": (2, AMERICAN),
    "brazilian-time": (2, {"timezone": "America/Sao_Paulo"}),
    "early": (1, {"timezone": "Pacific/Kiritimati"}),
    "late": (1, {"timezone": "Pacific/Pago_Pago"}),
}

SELLERS = [
    SELLER | changes | {"id": f"{profile}-{count}"}
    for profile, (many, changes) in PROFILES.items()
    for count in range(many)
]
