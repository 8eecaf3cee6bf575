"""Programs and libraries from conda-forge, installed on first use into a cache that all homes share."""

import asyncio
import hashlib
import os
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import platformdirs

from clerkwell.errors import Unavailable
from clerkwell.locks import locked


def installed(name: str, *specs: str) -> Path:
    """The prefix that holds these packages."""
    # Root's own cache is closed to the unprivileged user that Postgres must run as.
    cache = platformdirs.user_cache_path("clerkwell", use_site_for_root=True)
    prefix = cache / f"{name}-{hashlib.sha256(repr(specs).encode()).hexdigest()[:8]}"
    complete = prefix / ".complete"
    if complete.exists():
        return prefix
    umask = os.umask(0o022)
    try:
        with locked(cache / f"{name}.lock"):
            if not complete.exists():
                print(f"Installing {', '.join(specs)} from conda-forge. This happens once.", file=sys.stderr)
                shutil.rmtree(prefix, ignore_errors=True)
                with ThreadPoolExecutor(1) as own_thread:  # The caller's thread may already run an event loop.
                    own_thread.submit(asyncio.run, _install(specs, prefix)).result()
                complete.touch()
    finally:
        os.umask(umask)
    return prefix


async def _install(specs: tuple[str, ...], prefix: Path) -> None:
    import rattler

    try:
        records = await rattler.solve(["conda-forge"], specs, virtual_packages=rattler.VirtualPackage.detect())
        await rattler.install(records, prefix, show_progress=sys.stderr.isatty())
    except Exception as error:  # Rattler's errors share no base class.
        raise Unavailable(f"Could not install {', '.join(specs)} from conda-forge: {error}") from error
