"""`python -m bench` times each feature; `python -m bench northwind DATA SETTINGS` times the Northwind job."""

import os
import platform
import sys
from pathlib import Path

from bench import features, northwind

print(f"Python {platform.python_version()}, {os.cpu_count()} cores, {platform.machine()}\n")
match sys.argv[1:]:
    case []:
        features.run()
    case ["northwind", data, settings]:
        northwind.run(Path(data), Path(settings))
    case _:
        sys.exit(__doc__)
