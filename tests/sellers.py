"""The sellers of the shared home: for each profile, how many there are and how they differ from the sample."""

from tests.samples import SELLER

PROFILES = {
    "plain": (600, {}),
    "vies": (10, {"check_vies": True}),
    "impatient": (2, {"pause_days": 0.00001}),
}

SELLERS = [
    SELLER | changes | {"id": f"{profile}-{count}"}
    for profile, (many, changes) in PROFILES.items()
    for count in range(many)
]
