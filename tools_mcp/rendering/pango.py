"""The native libraries that WeasyPrint sets text with: the system's if it has them all, or else conda-forge's."""

import ctypes
import os
import sys
from ctypes.util import find_library
from functools import cache
from pathlib import Path

from clerkwell.conda import installed

# Without HarfBuzz's subsetter WeasyPrint still works, but five times slower.
_NEEDED = ("harfbuzz-subset", "pangoft2-1.0")
_OPENED_BY_WEASYPRINT = (
    "libgobject-2.0.so.0",
    "libharfbuzz.so.0",
    "libharfbuzz-subset.so.0",
    "libharfbuzz-vector.so.0",
    "libfontconfig.so.1",
    "libpango-1.0.so.0",
    "libpangoft2-1.0.so.0",
)


def ensure_pango() -> Path | None:
    """The prefix of our own Pango, installed if need be; None where the system's will do. Nothing is loaded."""
    if all(find_library(name) for name in _NEEDED):
        return None
    return installed("pango", "pango 1.58.*", "harfbuzz 14.*")


@cache
def load_pango() -> None:
    """Call this before WeasyPrint is imported."""
    if (prefix := ensure_pango()) is None:
        return
    if sys.platform == "darwin":
        # WeasyPrint looks with `find_library`, which reads this on every call.
        os.environ["DYLD_LIBRARY_PATH"] = str(prefix / "lib")
    else:
        # Asked for a library by name, the loader answers with one that is already loaded.
        for name in _OPENED_BY_WEASYPRINT:
            ctypes.CDLL(str(prefix / "lib" / name))
