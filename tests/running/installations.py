"""These tests start, stop and break whole installations, so each has a home of its own."""

import json
from contextlib import suppress

import psutil

from tests.homes import is_gone, run, write_settings
from tests.samples import SELLER

FILES = {
    "accounts": "id,name,street,city,country\nacme,Acme GmbH,Weg 1,Hamburg,DE\nquay,Quay Ltd,1 Quay,Dublin,IE\n",
    "products": "sku,name,price\nteam,Team plan,40\n",
}


def furnish(home, **settings):
    """Gives a home a seller with two accounts and a product. Returns a requester's token."""
    write_settings(home, **{"seller": [SELLER]} | settings)
    for kind, content in FILES.items():
        (home / f"{kind}.csv").write_text(content)
        run(home, "import", kind, home / f"{kind}.csv")
    return run(home, "token", "create", "sales", "--role", "requester").stdout.strip()


def url_of(home, server):
    record = json.loads((home / server / "server.json").read_text())
    user = "postgresql://clerkwell" if server == "postgres" else "redis://"
    return f"{user}:{record['password']}@127.0.0.1:{record['port']}/{'postgres' if server == 'postgres' else 0}"


def processes_of(home):
    """Every process that works in this home, whoever started it."""
    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            mine = process.cwd().startswith(str(home)) or process.environ().get("CLERKWELL_HOME") == str(home)
            found += [process] if mine and not is_gone(process) else []
    return found
