"""What vnfake has to work with: its bundled data and this machine's cores."""

import os
from pathlib import Path


def bundled(folder: str) -> Path:
    """Find ``corpus`` or ``crawlers``: inside the package in a wheel, beside it in a checkout."""
    package = Path(__file__).resolve().parent
    return package / folder if (package / folder).is_dir() else package.parent / folder


def cores() -> int:
    """The number of cores that this process may use."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
