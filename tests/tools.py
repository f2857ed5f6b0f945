"""Programs that tests need, and that a developer's machine may lack."""

import os
import shutil

import pytest


def require(program):
    """CI installs them all, so there a missing one is a failure."""
    if found := shutil.which(program):
        return found
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{program} is not installed")
    return None
