"""`clerkwell up`: every part on one machine."""

import os
import sys

from agent.embedded.address import LOOPBACK, as_the_only_up, listens, use_address
from agent.embedded.home import import_sample, make_missing_keys, write_sample_settings
from agent.embedded.services import services
from agent.embedded.supervisor import Child, supervise, workers
from clerkwell.settings import home, settings
from tools_mcp.rendering.pango import ensure_pango


def up(port: int, processes: int, *, demo: bool) -> None:
    if demo:
        write_sample_settings()
    use_address(LOOPBACK, port)
    # The front door shares the home's servers in its own right. So if this process is killed, it is the last
    # to leave, and stops them.
    front_door = Child("front door", ["agent.cli", "serve", "--port", str(port)], dict(os.environ))
    with as_the_only_up(port), services(upgrade=True) as servers:
        make_missing_keys()
        if settings().toolbox_url is None:
            ensure_pango()
        announced = False

        def look_after() -> None:
            nonlocal announced
            for server in servers:
                server.revive()
            if not announced and (announced := listens(port)):
                print(f"Clerkwell is ready at {settings().public_url}. Its home is {home()}.", file=sys.stderr)

        if demo:
            import_sample()
        supervise([front_door, *workers(processes)], look_after)
