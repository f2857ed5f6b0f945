"""Public data sets that may not be redistributed. Tests that use them skip where they're absent."""

import os
from pathlib import Path

import pytest

from tests.paths import REPOSITORY

ROOT = Path(os.environ.get("TRACEMART_TEST_DATA", REPOSITORY.parent / "shared"))


def outside(relative_path):
    path = ROOT / relative_path
    if not path.exists():
        pytest.skip(f"outside data is absent: {relative_path} (set TRACEMART_TEST_DATA)")
    return path
