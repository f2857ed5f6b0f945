import os

import pytest

from tests.export.phoenix.phoenix_samples import first_version, settings
from tests.export.phoenix.phoenix_server import dead_endpoint
from tests.workspaces import write


@pytest.fixture(scope="module", autouse=True)
def no_phoenix_variables():
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(("PHOENIX_", "OTEL_"))]:
            patch.delenv(name)
        patch.setenv("NO_PROXY", "127.0.0.1")
        yield


@pytest.fixture(scope="module")
def quiz(build_once, no_phoenix_variables):
    """Built while the Phoenix of its settings was down."""

    def fill(root):
        write(root, first_version() | settings(endpoint=dead_endpoint()))

    return build_once("phoenix-quiz", fill)
